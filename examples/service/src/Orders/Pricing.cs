namespace Orders;

public static class Pricing
{
    public const int BulkQuantity = 10;

    /// <summary>A bulk order is a tenth cheaper, rounded in the buyer's favour.</summary>
    public static long Total(long unitCents, int quantity)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(quantity);
        var full = unitCents * quantity;
        return quantity >= BulkQuantity ? full * 9 / 10 : full;
    }
}
