// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bench/xdp/contest.h"

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <fcntl.h>
#include <linux/if_ether.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/lookups/race.h"
#include "kernel/program.h"
#include "kernel/publish.h"
#include "report/terminal.h"

#define ROUNDS 13
#define TURN_SECONDS 0.02
#define AGREEMENT_PACKETS 20000
#define XDP_FILTER_SOURCE 1

static int map_fd(const struct bpf_object *object, const char *name)
{
	return bpf_object__find_map_fd_by_name(object, name);
}

int contest_program(const struct contest *contest, const char *name)
{
	return bpf_program__fd(bpf_object__find_program_by_name(contest->object, name));
}

static void enter(struct contest *contest, const char *name, int program)
{
	race_require(program > 0 && contest->count < CONTENDERS_MAX, "each contender loads");
	contest->contenders[contest->count++] =
		(struct contender){ name, fcntl(program, F_DUPFD_CLOEXEC, 3) };
}

static void flow_to_words(const struct bw_flow *flow, enum feed_kind kind, __be32 *word)
{
	for (uint32_t i = 0; i < feed_words(kind); i++)
		word[i] = htonl(flow->src.word[i]);
	if (kind == FEED_TUPLE) {
		word[1] = htonl(flow->dst.word[0]);
		word[2] = htonl((uint32_t)flow->src_port << 16 | flow->dst_port);
	}
}

void contest_set_source(struct contest *contest, uint32_t index, const struct bw_flow *flow)
{
	flow_to_words(flow, contest->kind,
		      contest->feed->word + (size_t)index * feed_words(contest->kind));
}

static void size_map(struct bpf_object *object, const char *name, uint32_t entries)
{
	race_require(!bpf_map__set_max_entries(bpf_object__find_map_by_name(object, name), entries),
		     "a peer's map can be sized");
}

/* The kernel takes 1.4 bits for each hash and entry, rounded up to a power of two, and 15 hashes at
 * most. */
static void size_bloom_for_rate(struct bpf_object *object, uint32_t entries, double rate)
{
	const double bits = exp2(ceil(log2(entries * -log(rate) / (M_LN2 * M_LN2))));
	uint32_t hashes = 1;

	while (hashes < 15 && pow(1 - exp(-(double)hashes * entries / bits), hashes) > rate)
		hashes++;
	bpf_map__set_map_extra(bpf_object__find_map_by_name(object, "bloom"), hashes);
	size_map(object, "bloom", (uint32_t)(bits / hashes / 1.5));
}

static void open_object(struct contest *contest, uint32_t entries, unsigned int peers)
{
	AUTO_FREE char *path =
		must_printf("%s/tests/bench/xdp/race.bpf.o", getenv("BUILD") ?: "build");
	const uint32_t key_bytes = feed_words(contest->kind) * sizeof(__be32);
	const struct race_setup setup = { contest->kind, peers & PEER_TRIE_TOO };
	struct bpf_object *object = contest->object = must(bpf_object__open(path));

	bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &setup,
				   sizeof(setup));
	bpf_map__set_key_size(bpf_object__find_map_by_name(object, "hash"), key_bytes);
	bpf_map__set_value_size(bpf_object__find_map_by_name(object, "bloom"), key_bytes);
	bpf_map__set_key_size(bpf_object__find_map_by_name(object, "trie"),
			      sizeof(uint32_t) + key_bytes);
	size_map(object, "hash", peers & PEER_HASH ? entries : 1);
	size_map(object, "bloom", peers & PEER_BLOOM ? entries : 1);
	if (peers & PEER_BLOOM_ALONE)
		size_bloom_for_rate(object, entries, contest->rate);
	size_map(object, "trie", UINT32_MAX / 2);
	race_require(!bpf_object__load(object), "the driver loads");
	contest->feed = mmap(NULL, sizeof(*contest->feed), PROT_READ | PROT_WRITE, MAP_SHARED,
			     map_fd(object, "feed"), 0);
	race_require(contest->feed != MAP_FAILED, "the feed can be mapped");
}

static const char *xdp_filter_map(const struct contest *contest)
{
	return contest->kind == FEED_IPV6 ? "filter_ipv6" : "filter_ipv4";
}

/* Debian's own object, with its limit of 10,000 lifted. */
static void open_xdp_filter(struct contest *contest, uint32_t entries)
{
	struct bpf_object *object = bpf_object__open(XDP_TOOLS_OBJECTS "/xdpfilt_alw_ip.o");
	struct bpf_program *program = bpf_object__next_program(must(object), NULL);
	struct bpf_map *map;

	bpf_object__for_each_map(map, object)
		bpf_map__set_pin_path(map, NULL);
	size_map(object, xdp_filter_map(contest), MAX(entries, 10000));
	bpf_program__set_flags(program, BPF_F_XDP_HAS_FRAGS);
	race_require(!bpf_object__load(object), "xdp-filter loads");
	contest->xdp_filter = object;
	enter(contest, "xdp-filter", bpf_program__fd(program));
}

static void trie_add(const struct contest *contest, const struct entry *entry)
{
	const enum bw_family family = entry->family;
	const u128 last = addr_number(&entry->src.last, family);
	u128 first = addr_number(&entry->src.first, family), host;

	do {
		const struct bw_flow flow = { .src = addr_from_number(first, family) };
		uint32_t key[5] = { 0 };

		while (host = prefix_host_bits(key[0], family),
		       first & host || (first | host) > last)
			key[0]++;
		flow_to_words(&flow, contest->kind, key + 1);
		race_require(!bpf_map_update_elem(map_fd(contest->object, "trie"), key, "", 0),
			     "the trie takes every prefix");
		first += host + 1;
	} while (first - 1 != last);
}

static void hash_add(const struct contest *contest, const struct entry *entry, unsigned int peers,
		     const uint64_t *per_cpu)
{
	const struct bw_flow flow = entry_to_flow(entry);
	__be32 key[4];
	int error = 0;

	flow_to_words(&flow, contest->kind, key);
	if (peers & PEER_HASH)
		error |= bpf_map_update_elem(map_fd(contest->object, "hash"), key, "", 0);
	if (peers & (PEER_BLOOM | PEER_BLOOM_ALONE))
		error |= bpf_map_update_elem(map_fd(contest->object, "bloom"), NULL, key, 0);
	if (peers & PEER_XDP_FILTER)
		error |= bpf_map_update_elem(map_fd(contest->xdp_filter, xdp_filter_map(contest)),
					     key, per_cpu, 0);
	race_require(!error, "the peers take every key");
}

void contest_open(struct contest *contest, const struct vec *lists, unsigned int peers)
{
	const int cpus = libbpf_num_possible_cpus();
	AUTO_FREE uint64_t *per_cpu = must_calloc(cpus, sizeof(*per_cpu));
	const struct list *list;
	uint32_t entries = 0;

	vec_for_each(list, lists)
		entries += list_count(list);
	for (int cpu = 0; cpu < cpus; cpu++)
		per_cpu[cpu] = XDP_FILTER_SOURCE;
	open_object(contest, entries, peers);
	enter(contest, "empty", contest_program(contest, "empty"));
	if (peers & PEER_XDP_FILTER)
		open_xdp_filter(contest, entries);
	if (peers & PEER_HASH)
		enter(contest, peers & PEER_TRIE_TOO ? "hash map + LPM trie" : "hash map",
		      contest_program(contest, "by_hash"));
	if (peers & PEER_BLOOM)
		enter(contest,
		      peers & PEER_TRIE_TOO ? "Bloom + hash + LPM trie" : "Bloom map + hash map",
		      contest_program(contest, "by_bloom"));
	if (peers & PEER_BLOOM_ALONE)
		enter(contest, "Bloom map", contest_program(contest, "by_bloom_alone"));
	if (peers & PEER_TRIE)
		enter(contest, "LPM trie", contest_program(contest, "by_trie"));
	vec_for_each(list, lists) {
		for (struct list_cursor at = { 0 }; peers && list_next(list, &at);) {
			if (at.entry.family != feed_family(contest->kind))
				continue;
			if (peers & PEER_TRIE || !entry_is_key(&at.entry))
				trie_add(contest, &at.entry);
			else
				hash_add(contest, &at.entry, peers, per_cpu);
		}
	}
}

void contest_close(struct contest *contest)
{
	while (contest->count)
		close(contest->contenders[--contest->count].program);
	munmap(contest->feed, sizeof(*contest->feed));
	bpf_object__close(contest->xdp_filter);
	bpf_object__close(contest->object);
}

void contest_drop_peers(struct contest *contest)
{
	for (size_t i = 1; i + 1 < contest->count; i++)
		close(contest->contenders[i].program);
	contest->contenders[1] = contest->contenders[contest->count - 1];
	contest->count = 2;
}

void contest_add_bloomwall(struct contest *contest, const char *name, struct load_request request)
{
	AUTO_FREE char *pins = must_printf("/sys/fs/bpf/%zu", contest->count);
	AUTO_CLOSE const int results = dup(STDOUT_FILENO);
	AUTO_CHANGE struct change change = { .request = request };
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_CLOSE int program = -1;

	setenv("BLOOMWALL_PIN_DIR", pins, true);
	fflush(stdout);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	change.request.rebuild = change.request.force = true;
	race_require(!load_change(&change, &terminal), "the lists load");
	fflush(stdout);
	dup2(results, STDOUT_FILENO);
	race_require(!instance_open(&instance, INSTANCE_WRITE, &terminal), "the filter opens");
	program = published_program(&instance, BW_HOOK_MAIN, &terminal);
	enter(contest, name, program);
}

void contest_frame(enum feed_kind kind, uint8_t frame[FRAME_BYTES])
{
	const size_t ip_bytes = kind == FEED_IPV6 ? 40 : 20,
		     udp_bytes = FRAME_BYTES - ETH_HLEN - ip_bytes;
	const uint8_t ipv4[20] = { 0x45, 0, 0, ip_bytes + udp_bytes, [8] = 64, BW_UDP, [16] = 192,
				   0,	 2, 1 };
	const uint8_t ipv6[40] = { 0x60, [5] = udp_bytes, BW_UDP, 64, [24] = 0x20, 1, 0xd,
				   0xb8, [39] = 1 };
	const struct ethhdr ethernet = { { 2, [5] = 1 },
					 { 2, [5] = 2 },
					 htons(kind == FEED_IPV6 ? ETH_P_IPV6 : ETH_P_IP) };

	memset(frame, 0, FRAME_BYTES);
	frame = mempcpy(frame, &ethernet, sizeof(ethernet));
	frame = mempcpy(frame, kind == FEED_IPV6 ? ipv6 : ipv4, ip_bytes);
	memcpy(frame, (uint8_t[]){ 0x9c, 0x40, 0, 9, 0, udp_bytes }, 6);
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / BW_SECOND;
}

uint32_t contest_run(const struct contest *contest, uint32_t packets)
{
	const struct xdp_md split = { .data_end = ETH_HLEN };
	uint8_t frame[FRAME_BYTES];
	LIBBPF_OPTS(bpf_test_run_opts, test, .data_in = frame, .data_size_in = sizeof(frame),
		    .repeat = (int)packets);

	contest_frame(contest->kind, frame);
	if (contest->split) {
		test.ctx_in = &split;
		test.ctx_size_in = sizeof(split);
	}
	race_require(!bpf_prog_test_run_opts(
			     contest_program(contest, contest->split ? "split_driver" : "driver"),
			     &test),
		     "the driver runs");
	return test.retval;
}

void contest_select(const struct contest *contest, int program)
{
	race_require(!bpf_map_update_elem(map_fd(contest->object, "contender"), &(uint32_t){ 0 },
					  &program, 0),
		     "the driver can jump to each contender");
}

static void check_agreement(const struct contest *contest)
{
	static uint8_t actions[AGREEMENT_PACKETS];

	for (size_t i = 1; i < contest->count; i++) {
		size_t differing = 0;

		contest_select(contest, contest->contenders[i].program);
		contest->feed->next = 0;
		for (size_t packet = 0; packet < AGREEMENT_PACKETS; packet++) {
			const uint32_t action = contest_run(contest, 1);

			race_require(action != XDP_ABORTED, "each contender runs");
			differing += i > 1 && action != actions[packet];
			actions[packet] = action;
		}
		race_require((double)differing <= ceil(4 * contest->rate * AGREEMENT_PACKETS),
			     "all contenders give the same verdicts");
	}
}

double contest_time(const struct contest *contest, uint32_t packets)
{
	const double start = cpu_seconds();

	contest_run(contest, packets);
	return (cpu_seconds() - start) / packets;
}

/* Each turn runs once untimed, to let the contender have the caches. */
void contest_race(const struct contest *contest, const char *work, const char *load)
{
	double ns[CONTENDERS_MAX][ROUNDS];

	check_agreement(contest);
	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < contest->count; i++) {
			uint32_t packets;

			contest_select(contest, contest->contenders[i].program);
			packets =
				(uint32_t)(TURN_SECONDS / contest_time(contest, AGREEMENT_PACKETS));
			contest_time(contest, packets);
			ns[i][round] = contest_time(contest, packets) * BW_SECOND;
		}
	}
	for (size_t i = 0; i < contest->count; i++)
		race_print(work, load, contest->contenders[i].name, ns[i], ROUNDS);
}
