find_package(benchmark 1.7.1 REQUIRED)
