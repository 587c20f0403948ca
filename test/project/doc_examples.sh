#!/usr/bin/env bash
# The docs' C++ blocks come from compiled files, and the check of that can fail.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs /usr/bin/python3
check() { /usr/bin/python3 "$SOURCE_DIR/scripts/check_doc_examples.py" "$1"; }

check "$SOURCE_DIR"

mkdir docs examples
printf 'int main() {\n  int answer = 42;\n  return answer;\n}\n' >examples/a.cpp
printf '%s\n' '```cpp' 'int answer = 42;' 'return answer;' '```' >docs/a.md
check .
sed -i 's/42/43/' docs/a.md
! check . 2>complaints || fail "a changed block passed"
expect_text "docs/a.md:1:" complaints
