struct point {
    int x, y;
};

static struct point moved(struct point from, const char *start, const char *end)
{
    from.x += end - start;
    return from;
}

int unique(const char *text, int most)
{
    int count;
    struct point origin = {0};
    switch (most) {
    case 1:
    case 2:
        most--;
    }
    if ((count = most*-most) > 0xFF || !text)
        return -1;
    return moved(origin, text, text + count).x;
}
