// Has no C++ runtime, like an interpreter, and runs the `main` of a plug-in that brings its own.
#include <dlfcn.h>

int main(int /*argc*/, char** argv) {
  void* const plugin = dlopen(argv[1], RTLD_NOW);
  return plugin != nullptr ? reinterpret_cast<int (*)()>(dlsym(plugin, "main"))() : 2;
}
