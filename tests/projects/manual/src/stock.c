int in_stock(int count)
{
    return count;
}
