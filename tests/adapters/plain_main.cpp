// Runs generated kernels with nothing of Rust or of the harness around them.
//
// Reads from standard input, for each expression: its key on a line, the numbers of variables and of samples, and the
// inputs in hexadecimal, a sample at a time. Prints the bounds of each sample.

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "intervalbench.h"

extern "C" const ib_library* plain_library(void);

int main() {
  const ib_library* library = plain_library();
  std::string key;
  while (std::getline(std::cin >> std::ws, key)) {
    size_t variables = 0, samples = 0, index = 0;
    std::cin >> variables >> samples;
    while (key != library->kernels[index].key) {
      ++index;
    }
    std::vector<double> point(variables);
    std::vector<ib_column> operands;
    for (const double& input : point) {
      operands.push_back({&input, &input});
    }
    for (size_t sample = 0; sample < samples; ++sample) {
      for (double& input : point) {
        std::string text;
        std::cin >> text;
        input = std::strtod(text.c_str(), nullptr);
      }
      double lo = 0, hi = 0;
      library->setup();
      library->kernels[index].function(operands.data(), &lo, &hi, 0, 1);
      std::printf("%a %a\n", lo, hi);
    }
  }
}
