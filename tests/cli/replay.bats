#!/usr/bin/env bats
# `replay`, on captures that are written here byte by byte.
# shellcheck disable=SC2154 # bats sets output and stderr

load lists

MACS=020000000001020000000002

bytes() {
	# shellcheck disable=SC2001 # each pair needs a prefix
	printf '%b' "$(sed 's/../\\x&/g' <<<"$1")"
}

# pcap LINK_TYPE FRAME...: a big-endian pcap file.
pcap() {
	local frame
	bytes "$(printf 'a1b2c3d400020004%016x%08x%08x' 0 65535 "$1")"
	for frame in "${@:2}"; do
		bytes "$(printf '%016x%08x%08x%s' 0 $((${#frame} / 2)) $((${#frame} / 2)) "$frame")"
	done
}

# udp HOST PORT: from 203.0.113.HOST.
udp() {
	printf '4500001c0000000040110000cb0071%02xc00002019c40%04x00080000' "$1" "$2"
}

udp6() {
	printf '6000000000081140%s%024x%s%024x9c40000900080000' 20010db8 "$1" 20010db8 1
}

replays() {
	run -0 --separate-stderr bloomwall replay --json capture "$@"
}

@test "replay counts an Ethernet capture by list and by top source" {
	echo 203.0.113.7 >first
	printf '%s\n' 203.0.113.0/29 2001:db8::7 >second
	pcap 1 "${MACS}0800$(udp 7 9)" "${MACS}810000050800$(udp 7 9)" "${MACS}0800$(udp 6 9)" \
		"${MACS}86dd$(udp6 7)" "${MACS}0800$(udp 99 9)" "${MACS}0806$MACS" "${MACS}08004500" >capture
	replays first second
	gives '[.total, .dropped, .passed, .not_ip, .cut_off] | map(.packets)' '[7,4,3,1,1]'
	gives '.lists | map([.name, .packets, .bytes])' '[["first",2,88],["second",2,104]]'
	gives '[.dropped_sources, .top_sources[0].address, .top_sources[0].packets]' '[3,"203.0.113.7",2]'
}

@test "replay reads raw IP, and applies ports and the allowlist" {
	list 203.0.113.0/24
	echo 203.0.113.6 >allowed
	pcap 101 "$(udp 7 53)" "$(udp 7 9)" "$(udp 6 53)" "$(udp6 7)" >capture
	replays --ports udp/53 --allow allowed list
	gives '[.total, .dropped, .allowed] | map(.packets)' '[4,1,1]'
}

@test "replay judges destinations in both directions, and takes an interface" {
	list 192.0.2.1
	pcap 113 "00000001000602000000000200000800$(udp 7 9)" \
		"00040001000602000000000200000800$(udp 7 9)" >capture
	replays --match destination --interfaces 'wan*' --interface wan0 list
	gives '[.total, .dropped] | map(.packets)' '[2,2]'
	replays --match destination --interfaces 'wan*' --interface lan0 list
	gives '[.total, .dropped] | map(.packets)' '[1,0]'
}

@test "replay reads both Linux cooked forms, and leaves out what the host sent" {
	list 203.0.113.7
	pcap 113 "00000001000602000000000200000800$(udp 7 9)" \
		"00040001000602000000000200000800$(udp 7 9)" >capture
	replays list
	gives '[.total.packets, .dropped.packets]' '[1,1]'
	pcap 276 "0800000000000002000100060200000000020000$(udp 7 9)" \
		"0800000000000002000104060200000000020000$(udp 7 9)" >capture
	replays list
	gives '[.total.packets, .dropped.packets]' '[1,1]'
}

@test "replay passes the replies to what the host asked, but not after its answer to a dropped packet" {
	local in=00000001000602000000000200000800 out=00040001000602000000000200000800
	list 203.0.113.7
	# answer PORT: the mirror of `udp 7 PORT`.
	answer() { printf '4500001c0000000040110000c0000201cb007107%04x9c4000080000' "$1"; }
	pcap 113 "$out$(answer 9)" "$in$(udp 7 9)" "$in$(udp 7 53)" "$out$(answer 53)" "$in$(udp 7 53)" >capture
	replays --inbound list
	gives '[.total, .dropped, .allowed] | map(.packets)' '[3,2,1]'
}

@test "replay passes a listed router's path MTU errors about an unlisted peer, within the budget" {
	# too_big HOST: from 203.0.113.7, about a packet to 203.0.113.HOST.
	too_big() { printf '450000380000000040010000cb007107c00002010304000000000500450005dc0000400040060000c0000201cb0071%02x01bb9c4000000000' "$1"; }
	list 203.0.113.7 203.0.113.8
	mapfile -t flood < <(yes "$(too_big 6)" | head -110)
	pcap 101 "$(too_big 8)" "${flood[@]}" >capture
	replays list
	gives '[.dropped, .allowed] | map(.packets)' '[11,100]'
}

@test "replay leaves out a list that exempts the packet's destination" {
	list 203.0.113.7
	pcap 101 "$(udp 7 9)" >capture
	replays --exempt 192.0.2.0/30 list
	gives .dropped.packets 0
	replays --exempt 192.0.2.2 list
	gives .dropped.packets 1
}

@test "with no list, replay uses what is loaded, bans included" {
	list 203.0.113.7
	pcap 101 "$(udp 7 9)" "$(udp 6 9)" "$(udp 5 9)" >capture
	run -2 bloomwall replay capture
	bloomwall load list
	bloomwall add 203.0.113.6
	replays
	bloomwall unload
	gives '[.dropped.packets, .banned.packets]' '[2,1]'
}

@test "replay refuses another link type, and reports a cut-off capture with what it read" {
	list 203.0.113.7
	pcap 105 "$MACS" >capture
	run -2 --separate-stderr bloomwall replay capture list
	said 802.11
	pcap 101 "$(udp 7 9)" "$(udp 7 9)" | head -c -5 >capture
	run -2 --separate-stderr bloomwall replay --json capture list
	said truncated
	gives .dropped.packets 1
}

# record LENGTH FRAME: one more packet, which was LENGTH bytes long.
record() {
	bytes "$(printf '%016x%08x%08x%s' 0 $((${#2} / 2)) "$1" "$2")"
}

@test "replay counts the bytes that were sent, and warns when the snap length hid headers" {
	list 203.0.113.7
	whole=$(udp 7 9)
	{ pcap 101 && record 1500 "$whole" && record 1 "$whole"; } >capture
	replays list
	gives .dropped.bytes 1528
	[[ $stderr != *snap* ]]
	{ record 28 "${whole:0:40}" && record 28 "${whole:0:20}"; } >>capture
	replays list
	said "snap length cut the headers of 2 packets"
}

@test "replay ranks many sources of both families as a naive count does" {
	list 203.0.0.0/16 2001:db8::/32
	python3 - >expected <<-'END'
		import collections, ipaddress, json, random, struct
		random.seed(1)
		sizes = collections.defaultdict(list)
		with open("capture", "wb") as capture:
		    capture.write(struct.pack("!IHH8xII", 0xA1B2C3D4, 2, 4, 65535, 101))
		    for _ in range(100000):
		        host, size = int(3000 * random.random() ** 3), random.choice((60, 1 << 31))
		        if random.getrandbits(1):
		            source = ipaddress.ip_address("203.0.0.0") + host
		            packet = b"\x45" + bytes(11) + source.packed + bytes(4)
		        else:
		            source = ipaddress.ip_address("2001:db8::") + (host % 7 << 64) + host // 7
		            packet = b"\x60" + bytes(5) + b"\x3b\0" + source.packed + bytes(16)
		        capture.write(struct.pack("!8xII", len(packet), size) + packet)
		        sizes[source].append(size)
		top = sorted(sizes, key=lambda s: (-len(sizes[s]), s.version, s))[:500]
		print(json.dumps([len(sizes), [[str(s), len(sizes[s]), sum(sizes[s])] for s in top]]))
	END
	replays --top 500 list
	gives '[.dropped_sources, (.top_sources | map([.address, .packets, .bytes]))]' "$(jq -c . expected)"
}

@test "replay applies limits by the capture's clock, which never steps back" {
	local second
	pcap 101 >capture
	for second in 1000 1000 1000 1000 1001 900 1001 1005 1005 1005; do
		bytes "$(printf '%08x%08x%08x%08x%s' "$second" 0 28 28 "$(udp 7 9)")" >>capture
	done
	replays --limit 'traffic=udp rate=1/s burst=2' --limit 'traffic=all rate=4/h per=all count-only=yes'
	gives '[.dropped, .limited, .counted, .limits[], .top_sources[]] | map(.packets)' '[5,5,1,5,1,5]'
	list 203.0.113.7
	replays --limit 'traffic=udp rate=0' list
	gives '[.dropped, .limited] | map(.packets)' '[10,0]'
}
