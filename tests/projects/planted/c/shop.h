int weak_ships_free(int total, int threshold);
int strong_ships_free(int total, int threshold);
