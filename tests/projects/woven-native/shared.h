/* For the traps, which have one function in each paragraph. This file is not mutated. */
#ifndef SHARED_H
#define SHARED_H

#ifdef __cplusplus
extern "C" {
#endif
/* Each adds to a digest of what the trap did. */
void see(double value);
void see_text(const char *text);
int too_often(void);
#ifdef __cplusplus
}
#endif

#define SEE_SIZE(x) see(sizeof(x))
#define SEE_SPELLING(x) (see_text(#x), see(x))
#define SEE_LINE(x) see(__LINE__ * 1000 + (x))
#define SEE_TWICE(x) do { see(x); see(x); } while (0)
#define SEE_BOTH(x, y) see(x); see(y)
#define LEAVE_IF(x) if (x) return
#define EACH(i) for (i = 0; i < 2; i++)
#define STEP if (too_often()) break

struct pair {
    int first;
    double second;
};

#ifdef __cplusplus
#define GUARD(x) Guard guard(x)

struct Guard {
    int value;
    explicit Guard(int given) : value(given) { see(value); }
    Guard(const Guard &other) : value(other.value) { see_text("copied"); }
    ~Guard() { see_text("ended"); }
    Guard operator+(int more) const { return Guard(value + more); }
    Guard operator-(int less) const { return Guard(value - less); }
    explicit operator bool() const { return value > 3; }
};

struct Row {
    int items[2];
};

template <int N> struct Fixed {
    static int size() { return N; }
};

inline void which(int) { see_text("int"); }
inline void which(bool) { see_text("bool"); }
inline void which(char) { see_text("char"); }
inline void which(double) { see_text("double"); }
#endif

#endif
