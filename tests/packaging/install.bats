#!/usr/bin/env bats
# The Debian packages, and `make install` in the copy of the source that they were built from.
# shellcheck disable=SC2154 # hosts.bash sets the addresses

load hosts

setup_file() {
	export DEBS=$BUILD/deb ROOT=$BATS_FILE_TMPDIR/root TOP=$PWD
	for deb in "$DEBS"/*.deb; do
		dpkg -x "$deb" "$ROOT"
	done
	make_host 1
}

setup() {
	bats_require_minimum_version 1.5.0
	PATH=$ROOT/usr/bin:/usr/bin:/bin:/usr/sbin:/sbin
	cd "$BATS_TEST_TMPDIR" || return
}

make_in_copy() {
	env -i PATH="$PATH" make -s -C "$DEBS/source" "$@"
}

commands() {
	bloomwall --help | sed -nE '/^Example/q; s/^  ([a-z]+) .*/\1/p'
}

# filters_with BLOOMWALL OBJECT: the main job, with a feed that the installed helper fetches.
filters_with() {
	local server
	echo "$offender" >feed.txt
	printf '[list feed]\nurl = http://10.0.1.1:8080/feed.txt\n' >"$BLOOMWALL_CONFIG"
	busybox httpd -f -p 10.0.1.1:8080 3>&- &
	server=$!
	eventually listens 8080
	run on 1 env no_proxy='*' "$1" update
	kill $server
	[ "$status" = 0 ]
	reaches 1 "$offender"
	on 1 "$1" attach eth0
	drops 1
	on 1 "$1" unload
	reaches 1 "$offender"

	nsenter --net=/run/netns/host1 "$1" load feed.txt
	nsenter --net=/run/netns/host1 ip link set dev eth0 xdp obj "$2" sec xdp
	drops 1
	nsenter --net=/run/netns/host1 "$1" unload
}

@test "the packaged command and object filter outside the checkout" {
	filters_with "$ROOT/usr/bin/bloomwall" "$ROOT/usr/lib/bloomwall/bloomwall.bpf.o"
}

@test "make install gives a working command, and make uninstall removes every file" {
	make_in_copy install PREFIX="$PWD/prefix"
	filters_with "$PWD/prefix/sbin/bloomwall" prefix/lib/bloomwall/bloomwall.bpf.o
	grep -q "^ExecStart=$PWD/prefix/sbin/bloomwall " prefix/lib/systemd/system/bloomwall.service
	make_in_copy uninstall PREFIX="$PWD/prefix"
	[ -z "$(find prefix ! -type d)" ]
}

@test "installing again and uninstalling both keep an edited configuration" {
	mkdir -p stage/etc/bloomwall
	echo 'interfaces = eth0' >stage/etc/bloomwall/bloomwall.conf
	make_in_copy install DESTDIR="$PWD/stage"
	[ -x stage/usr/local/sbin/bloomwall ]
	make_in_copy uninstall DESTDIR="$PWD/stage"
	[ "$(find stage ! -type d -exec cat {} +)" = 'interfaces = eth0' ]
}

@test "the packaged example builds on the packaged library" {
	local lib=("$ROOT"/usr/lib/*/libbloomwall.so) flags
	read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$ROOT PKG_CONFIG_LIBDIR=${lib[0]%/*}/pkgconfig \
		pkg-config --cflags --libs libbloomwall)
	cc "$ROOT/usr/share/doc/libbloomwall-dev/examples/doorman.c" "${flags[@]}" -o doorman
	[[ $(LD_LIBRARY_PATH=${lib[0]%/*} ldd doorman) == *"libbloomwall.so.1 => $ROOT/"* ]]
}

@test "lintian reports no errors" {
	lintian --allow-root --fail-on error "$DEBS"/*.changes
}

dkms_build() {
	local kernel version
	kernel=$("$TOP/tests/vm/kernel" "$1")
	version=$(ls "$kernel/lib/modules")
	mkdir "$1"
	dkms build "bloomwall/$(dpkg-deb -f "$DEBS"/bloomwall-dkms_*.deb Version)" -k "$version" \
		--sourcetree "$ROOT/usr/src" --dkmstree "$PWD/$1" --kernelsourcedir "$kernel/headers"
	[[ $(modinfo -F vermagic "$1"/bloomwall/*/"$version"/*/module/bloomwall.ko*) == "$version "* ]]
}

@test "DKMS builds the module for 6.1" {
	dkms_build 6.1
}

@test "DKMS builds the module for 6.12" {
	dkms_build 6.12
}

# Runs one of the package's scripts as under systemd, and prints the commands that it would run.
script_runs() {
	dpkg -e "$DEBS"/bloomwall_*.deb control
	mkdir -p mocks /run/systemd/system
	for name in systemctl deb-systemd-invoke deb-systemd-helper systemd-sysusers; do
		# shellcheck disable=SC2016 # the mock expands it
		printf '#!/bin/sh\necho "${0##*/} $*" >>calls\n[ "$1" != debian-installed ]\n' >mocks/$name
		chmod +x mocks/$name
	done
	: >calls
	[ ! -e "control/$1" ] || PATH=$PWD/mocks "control/$1" "${@:2}"
	cat calls
}

@test "installing creates the group, and neither enables nor starts a unit" {
	run -0 script_runs postinst configure
	[[ $output == *'systemd-sysusers bloomwall.conf'* && ! $output =~ start|\ enable ]]
	systemd-sysusers --root "$ROOT" bloomwall.conf
	grep -q '^bloomwall:' "$ROOT/etc/group"
}

@test "an upgrade restarts a running service and never stops it, but removal does" {
	run -0 script_runs prerm upgrade 9
	[[ $output != *stop* ]]
	run -0 script_runs preinst upgrade 0
	[[ $output != *stop* ]]
	run -0 script_runs postinst configure 0
	[[ $output == *'try-restart bloomwall.service'* ]]
	run -0 script_runs prerm remove
	[[ $output == *'stop bloomwall.service'* ]]
}

@test "every command has an example in its help and in its man page" {
	local count=0
	for command in $(commands); do
		run -0 bloomwall "$command" --help
		[[ $output == *$'\nExample'*:$'\n'*"bloomwall $command"* ]]
		[[ $(zcat "$ROOT/usr/share/man/man8/bloomwall-$command.8.gz") == *'.SH EXAMPLES'* ]]
		((++count))
	done
	((count >= 20))
}

@test "bloomwall.conf(5) describes every key that the parser names" {
	keys=$(bloomwall check --keys | cut -f 2)
	[[ $keys == *interfaces*max-size* ]]
	for key in $keys; do
		zgrep -qxF ".B ${key//-/\\-}" "$ROOT/usr/share/man/man5/bloomwall.conf.5.gz"
	done
}

completes() {
	# shellcheck disable=SC2034 # the completion reads them
	local COMP_WORDS=(bloomwall "$@") COMP_CWORD=$#
	_bloomwall bloomwall "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options and interfaces, and leaves lists to the shell" {
	# shellcheck source=packaging/bloomwall.bash
	. "$ROOT/usr/share/bash-completion/completions/bloomwall"
	[ "$(completes de) $(completes help wh)" = "del detach why" ]
	[ "$(completes add --fo)" = "--for --force" ]
	[ "$(completes attach --mode n)" = native ]
	[ "$(completes attach t)" = to1 ]
	[ "$(completes attach to1 t)" = "" ]
}
