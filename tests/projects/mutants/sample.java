class Unique {
    final byte most;
    String name;

    Unique(String suffix) {
        most = 127;
        name = name + suffix;
    }

    int count(Object item) {
        int size;
        if (!(item instanceof String text)) return 0;
        size = text.length();
        while (size >= most) size /= 2;
        return size;
    }
}
