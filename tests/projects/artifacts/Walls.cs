using System.Runtime.InteropServices;
using System.Xml;

namespace Sample.Core.Walls
{
    public static class Plan
    {
        public static XmlDocument Empty() => new XmlDocument();

        [DllImport("user32.dll")]
        internal static extern int GetDoubleClickTime();
    }
}
