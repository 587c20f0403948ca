#!/usr/bin/env bash
# The installed command does its main job through a link, as an ordinary user, without the source or the build.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
install_and_move
mkdir links work
ln -s "$scratch/prefix/bin/vmcost" links/vmcost
chmod -R a+rX "$scratch"
chmod a+w work
cd work

! grep -lF -e "$BUILD_DIR/" <(readelf -d ../prefix/bin/*) || fail "a program loads libraries from the build folder"

runner=(env -i "PATH=$scratch/links:/usr/bin:/bin")
if ((EUID == 0)); then
  runner=(setpriv --reuid=65534 --regid=65534 --clear-groups "${runner[@]}")
  # The covers exist only for this command, in a mount namespace of its own.
  # shellcheck disable=SC2016
  hidden=(unshare --mount sh -c 'mount -t tmpfs none "$BUILD_DIR" && mount -t tmpfs none "$SOURCE_DIR" && exec "$@"' -)
  if "${hidden[@]}" true 2>/dev/null; then
    runner=("${hidden[@]}" "${runner[@]}")
  else
    echo "note: no mount namespace is allowed here, so the source and the build stay visible"
  fi
fi

"${runner[@]}" vmcost run --rounds 1 --min-time 1ms --set size=1MiB \
  --filter 'release/stall/source:heap/strategy:direct/bystander:mmap/|pretouch/touch.*method:store' >output
for allocator in glibc jemalloc mimalloc; do
  expect_text "\"allocator\": \"$allocator\"" results/*/"$allocator.json"
done
expect_text "pretouch/touch" output
expect_text "Chart.js v" results/*/report.html
"${runner[@]}" vmcost ab --allocator glibc,jemalloc --confidence 50% --threshold 1e9% -- true >output
expect_text "jemalloc ran on jemalloc" output
"${runner[@]}" vmcost list --names >names
for family in heap release pretouch fence handshake; do
  expect_text "$family/" names
done
"${runner[@]}" vmcost exec --allocator jemalloc:release=deferred -- cat /proc/self/maps >maps
expect_text "$scratch/prefix/" <(grep libvmcost-preload.so maps)
"${runner[@]}" vmcost watch -- cat /proc/self/maps >maps
expect_text "$scratch/prefix/" <(grep vmcost-watch.so maps)
