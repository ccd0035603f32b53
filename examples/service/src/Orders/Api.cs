using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.DependencyInjection;

namespace Orders;

public static class Api
{
    /// <summary>Serves prices on a free port of this machine.</summary>
    public static async Task<WebApplication> StartAsync()
    {
        var builder = WebApplication.CreateEmptyBuilder(new WebApplicationOptions());
        builder.WebHost.UseKestrelCore().UseUrls("http://127.0.0.1:0");
        builder.Services.AddRoutingCore();
        var host = builder.Build();
        host.MapGet("/total", (long cents, int quantity) => Pricing.Total(cents, quantity));
        await host.StartAsync();
        return host;
    }

    /// <summary>Asks this service, or a provider's, for a number.</summary>
    public static async Task<long> AskAsync(string url)
    {
        using var client = new HttpClient(new HttpClientHandler { UseProxy = false });
        var answer = await client.GetStringAsync(url);
        return long.Parse(answer, System.Globalization.CultureInfo.InvariantCulture);
    }
}
