#!/usr/bin/env bats
# What one release leaves pinned, the next must either read alike or know to be of another layout.

headers=(bpf/filter/{flow,layout,live,state}.h bpf/{counters,requests}.h
	userspace/bans/{ledger,treap}.h bpf/limit/{budget,regulars,layout}.h userspace/limits/{limit,limiter}.h)

# Each layout's digest. Once one has been released, its line never changes.
declare -gA digests=(
	[bloomwall2_]=249971206
	[bloomwall3_]=893098271
)

# The types, without comments or blanks.
types() {
	cat "${headers[@]}" | gcc -fpreprocessed -E -P -w - |
		sed -nE '/^(struct|union|enum) \w+ \{/,/^\}/p' | tr -d ' \t\n'
}

@test "the types in the pinned maps change only with the pins' names" {
	prefix=$(sed -n 's/^#define BW_PIN_PREFIX "\(.*\)"/\1/p' bpf/filter/state.h)
	digest=$(types | cksum | cut -d ' ' -f 1)
	echo "The layout $prefix has the digest $digest. Raise BW_PIN_PREFIX,"
	echo "or if no release has this prefix yet, or only names have changed, note the digest in this test."
	[[ $(types) == *"structbw_state{"*"structledger{"* && ${digests[$prefix]} == "$digest" ]]
}
