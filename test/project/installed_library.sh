#!/usr/bin/env bash
# The installed library serves CMake and pkg-config, and each of its headers compiles alone.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs pkg-config
install_and_move

cmake -S prefix/share/doc/vmcost/examples -B examples -DCMAKE_PREFIX_PATH="$scratch/prefix" --no-warn-unused-cli \
  -DCMAKE_DISABLE_FIND_PACKAGE_{benchmark,GTest,fmt,nlohmann_json,CLI11,Boost}=ON
expect_text "vmcost_DIR:PATH=$scratch/prefix/" examples/CMakeCache.txt
cmake --build examples --parallel 2
ctest --test-dir examples --output-on-failure --no-tests=error

PKG_CONFIG_LIBDIR=$(dirname "$(find "$scratch/prefix" -name vmcost.pc)")
export PKG_CONFIG_LIBDIR
# xargs reads the backslashes with which pkg-config protects the space in the path.
pkg-config --cflags --libs vmcost | xargs "$CXX" -std=c++20 "$SOURCE_DIR/test/project/consumer.cpp" -o consumer
./consumer >output
expect_text "1048576 bytes beside glibc" output

diff -r "$SOURCE_DIR/include" prefix/include
# shellcheck disable=SC2016  # The inner shell expands these.
find prefix/include -name '*.hpp' -printf '#include <%P>\0' | xargs -0 -n 1 -P 2 bash -c \
  '"$CXX" -std=c++20 -Iprefix/include -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c++ - <<<"$0"'
