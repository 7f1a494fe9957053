#!/usr/bin/env bash
# Turns a staged installation into a Debian package. `make deb` runs it.
# Usage: make-deb.sh STAGE VERSION FOLDER, where STAGE/debian/manygrep is the root of the installation.
set -euo pipefail
umask 022

template=$(realpath "$(dirname "$0")/control.in")
version=$2
folder=$(realpath "$3")
architecture=$(dpkg --print-architecture)
cd "$1"
root=debian/manygrep

binaries=("$root"/usr/bin/* "$root"/usr/lib/*/libmanygrep.so."$version")
strip --strip-unneeded "${binaries[@]}"
strip --strip-debug "$root"/usr/lib/*/libmanygrep.a
gzip -9n "$root"/usr/share/man/man1/*
mv "$root"/usr/share/doc/manygrep/{LICENSE,copyright}

mkdir "$root/DEBIAN"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
echo "libmanygrep 0 manygrep (>= $version)" >"$root/DEBIAN/shlibs"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

# dpkg-shlibdeps works only in what looks like a source package.
printf 'Source: manygrep\n\nPackage: manygrep\nArchitecture: any\n' >debian/control
depends=$(dpkg-shlibdeps -O -xmanygrep "${binaries[@]}")

# These are loaded at run time, so only their names in the program show them.
for library in liblzma.so.5 libbz2.so.1 liblz4.so.1 libarchive.so.13 libutf8proc.so.{2,3} libpcre2-8.so.0; do
    if grep -qF "$library" "$root/usr/bin/manygrep"; then
        owner=$(dpkg-query --search "*/$library" | head -n 1)
        depends+=", ${owner%%:*}"
    fi
done

sed -e "s/@VERSION@/$version/" -e "s/@ARCHITECTURE@/$architecture/" \
    -e "s/@INSTALLED_SIZE@/$(du -sk "$root/usr" | cut -f1)/" -e "s/@DEPENDS@/${depends#*=}/" \
    "$template" >"$root/DEBIAN/control"
dpkg-deb --root-owner-group --build "$root" "$folder/manygrep_${version}_$architecture.deb"
