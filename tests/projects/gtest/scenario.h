#include <cstdlib>
#include <string>

inline bool scenario(const char *name)
{
    const char *chosen = std::getenv("SCENARIO");
    return chosen != nullptr && std::string(chosen) == name;
}
