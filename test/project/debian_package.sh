#!/usr/bin/env bash
# The Debian package holds the programs and the library, and depends on all that they load.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs dpkg-deb dpkg-shlibdeps dpkg-checkbuilddeps file

cpack --config "$BUILD_DIR/CPackConfig.cmake" -B "$scratch/package"
package=$(echo package/vmcost_*.deb)
dpkg-deb --extract "$package" root
for file in bin/vmcost{,-heap,-release,-pretouch,-fence,-handshake} include/vmcost/error.hpp share/doc/vmcost/README.md; do
  [[ -f root/usr/$file ]] || fail "the package lacks /usr/$file"
done

dpkg-deb --field "$package" Depends >depends
expect_text libjemalloc depends
expect_text libmimalloc depends
for library in $(readelf -d root/usr/bin/* | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u); do
  owner=$(dpkg-query --search "*/$(uname -m)-linux-gnu/$library" | head -n 1)
  expect_text "${owner%%:*}" depends
done
# Every name and version in the field is one that this machine has.
dpkg-checkbuilddeps -I -d "$(cat depends)" /dev/null

root/usr/bin/vmcost doctor --allocator jemalloc,mimalloc,glibc:release=deferred
root/usr/bin/vmcost watch -- true
