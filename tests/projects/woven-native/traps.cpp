#include "shared.h"

void overloads(int a, int b)
{
    char letter = static_cast<char>(a);
    auto negated = -letter;
    auto inverted = !b;
    which(negated);
    which(inverted);
    which(a < b);
}

void guards_and_temporaries(int a, int b)
{
    GUARD(a);
    Guard made = Guard(a) + 2;
    const Guard &kept = made - b;
    Guard direct(a + 3);
    if (made + 4)
        see(kept.value);
}

void constants(int a, int b)
{
    const int count = 3;
    constexpr int more = count + 2;
    const int late = a + 4;
    unsigned narrow{7};
    see(Fixed<count>::size() + Fixed<more>::size() + late + narrow);
    if constexpr (count > 2)
        see(b);
}

void lambdas(int a, int b)
{
    auto add = [&](auto more) {
        static int calls = 2;
        return calls += more + a;
    };
    see(add(b));
    SEE_SPELLING([&] { return b - 2; }());
}

void members_and_conditions(int a, int b)
{
    struct Local {
        int sum;
        bool flag;
        Local(int given) : sum(given + 2), flag{true} {}
    } local(a);
    if (int rest = local.sum - b)
        see(rest);
    for (int each : local.flag ? Row{4, 5}.items : Row{6, 7}.items)
        see(each);
    try {
        if (b == 3)
            throw a + 6;
    } catch (int thrown) {
        see(thrown);
    }
}
