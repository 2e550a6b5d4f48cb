# Cross-builds for 64-bit Arm with Debian's compiler, and runs what it builds under qemu-user.
# `./dev arm` unpacks the Arm libraries into the sysroot.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
cmake_path(SET CMAKE_SYSROOT NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build-arm/sysroot)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_SYSROOT})

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)

# Where a folder's tests run as three shards, each has another machine.
set(emulated_machine_0 QEMU_CPU=cortex-a53)
set(emulated_machine_1 QEMU_CPU=neoverse-n1 QEMU_PAGESIZE=16384)
set(emulated_machine_2 QEMU_CPU=neoverse-n1 QEMU_PAGESIZE=65536)
