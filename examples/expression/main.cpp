// expression "sqrt(x * x + y * y)" 3,4 5,12
#include <cstdio>
#include <exception>
#include <vector>

#include "expression.h"

int main(int argc, char** argv) try {
  if (argc < 3) {
    std::fputs("usage: expression EXPRESSION X[,Y[,Z]]...\n", stderr);
    return 2;
  }
  const Expression expression = compile_expression(argv[1]);

  const std::size_t count = argc - 2;
  std::vector<float> x(count), y(count), z(count), results(count);
  for (std::size_t i = 0; i < count; ++i) {
    const char* row = argv[i + 2];
    int length = 0;
    if (std::sscanf(row, "%f%n,%f%n,%f%n", &x[i], &length, &y[i], &length, &z[i], &length) < 1 || row[length] != '\0') {
      std::fprintf(stderr, "`%s` is not one to three numbers\n", row);
      return 2;
    }
  }
  expression(count, x.data(), y.data(), z.data(), results.data());
  for (const float result : results) std::printf("%.9g\n", result);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
