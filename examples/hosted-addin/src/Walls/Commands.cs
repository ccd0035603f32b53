namespace Walls.Commands;

/// <summary>What the host calls. Lengths are in centimetres.</summary>
public static class Wall
{
    public static int Area(int length, int height) => length * height;

    public static int Studs(int length, int spacing) => (length + spacing - 1) / spacing + 1;
}
