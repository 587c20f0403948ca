#!/usr/bin/env bash
# Another project fetches the source from a git URL, with every dependency of the programs hidden.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs git

mkdir upstream user
cp -r "$SOURCE_DIR"/{CMakeLists.txt,cmake,include,src,bench,examples,test} upstream
git -C upstream init -q -b main
git -C upstream add .
git -C upstream -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm source

cp "$SOURCE_DIR/test/project/consumer.cpp" user
cat >user/CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.25)
project(user CXX)
include(FetchContent)
FetchContent_Declare(vmcost GIT_REPOSITORY "file://$scratch/upstream" GIT_TAG main)
FetchContent_MakeAvailable(vmcost)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE vmcost::vmcost)
CMAKE

CXXFLAGS="" cmake -S user -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --no-warn-unused-cli \
  -DCMAKE_DISABLE_FIND_PACKAGE_{benchmark,GTest,fmt,nlohmann_json,CLI11,Boost,PkgConfig}=ON
cmake --build build --parallel 2
build/consumer >output
expect_text "1048576 bytes beside glibc" output

grep '"command".*consumer\.cpp' build/compile_commands.json >command_line
! grep -e ' -W' -e ' -O' command_line || fail "flags leaked to the user"
cmake --install build --prefix prefix
[[ ! -e prefix ]] || fail "the user's install includes vmcost"
