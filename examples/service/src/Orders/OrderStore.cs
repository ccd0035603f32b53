using Microsoft.Data.Sqlite;

namespace Orders;

public sealed class OrderStore : IDisposable
{
    private readonly SqliteConnection connection;

    public OrderStore(string file)
    {
        connection = new SqliteConnection($"Data Source={file};Pooling=False");
        connection.Open();
        Ask("PRAGMA synchronous = OFF");
        Ask("CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, cents INTEGER)");
    }

    /// <summary>False if the id is taken.</summary>
    public bool Add(long id, long cents) =>
        Ask("INSERT OR IGNORE INTO orders VALUES (@0, @1) RETURNING id", id, cents) is not null;

    public long Revenue() => (long)Ask("SELECT COALESCE(SUM(cents), 0) FROM orders")!;

    public void Dispose() => connection.Dispose();

    private object? Ask(string sql, params long[] values)
    {
        using var command = connection.CreateCommand();
        command.CommandText = sql;
        for (var i = 0; i < values.Length; i++)
        {
            command.Parameters.AddWithValue($"@{i}", values[i]);
        }
        return command.ExecuteScalar();
    }
}
