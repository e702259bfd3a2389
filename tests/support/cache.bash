# shellcheck shell=bash
# What tests fetch or build once, and the Debian releases that it comes from.

shopt -s inherit_errexit
cache=${BLOOMWALL_CACHE:-/var/cache/bloomwall-test}

# cached NAME COMMAND...: prints the cache's folder NAME. The first time, COMMAND fills it.
cached() {
	local dir=$cache/$1
	if [[ ! -e $dir/ready ]]; then
		mkdir -p "$cache"
		exec 9>"$dir.lock"
		flock 9
	fi
	if [[ ! -e $dir/ready ]]; then
		echo "Preparing $dir" >&2
		rm -rf --one-file-system "$dir"
		mkdir "$dir"
		cd "$dir" || return
		unset MAKEFLAGS MAKELEVEL BUILD
		"${@:2}" >&2
		touch ready
	fi
	echo "$dir"
}

# The address from which this machine takes the archive with that label.
mirror() {
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sort -u | grep -m 1 . ||
		{ echo "apt knows no archive \"$1\": add it to the sources, and run apt-get update" >&2 && false; }
}

# debian_sources RELEASE: lines for sources.list.
debian_sources() {
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]' main security
	mirror Debian &>/dev/null || apt-get update -qq >&2
	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	echo "deb $key $main ${1%-backports} main"
	echo "deb $key $security ${1%-backports}-security main"
	[[ $1 != *-backports ]] || echo "deb $key $main $1 main"
}

# use_release RELEASE ARCHITECTURE...: from here on, apt sees that release and not this machine's.
use_release() {
	local state=$PWD/apt
	mkdir -p "$state/lists/partial"
	debian_sources "$1" >"$state/sources.list"
	cat >"$state/apt.conf" <<-END
		Dir::State "$state";
		Dir::State::status "/dev/null";
		Dir::Cache "$state";
		Dir::Etc::sourcelist "$state/sources.list";
		Dir::Etc::sourceparts "/dev/null";
		APT::Architecture "$2";
		APT::Architectures { $(printf '"%s"; ' "${@:2}") };
		APT::Sandbox::User "root";
	END
	export APT_CONFIG=$state/apt.conf
	apt-get update -qq --error-on=any
}

this_release() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

unpack_downloaded() {
	local deb
	for deb in *.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink || return
		rm "$deb"
	done
}

# unpack PACKAGE...: puts their files in the current directory.
unpack() {
	apt-get -qq -o APT::Sandbox::User=root download "$@" && unpack_downloaded
}
