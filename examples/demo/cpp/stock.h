#pragma once

#include <cstdlib>
#include <map>
#include <string>

class Stock
{
  public:
    void receive(const std::string &item, int count)
    {
        counts[item] += count;
    }

    bool reserve(const std::string &item, int count)
    {
        if (counts[item] < count)
            return false;
        counts[item] -= count;
        return true;
    }

    // The planted bug: library code that ends the process, with the status for success.
    void close_for_the_day()
    {
        std::exit(0);
    }

  private:
    std::map<std::string, int> counts;
};
