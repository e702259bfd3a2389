// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The library on a file of IPv4 prefixes, which is loaded already, beside DPDK's rte_fib. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "bench/lookups/race.h"
#include "report/terminal.h"

#if __has_include(<rte_fib.h>)
#include <rte_eal.h>
#include <rte_fib.h>

struct prefix {
	uint32_t first;
	uint32_t length;
};

static struct rte_fib *fib;
static uint32_t host_order[RACE_KEYS];
static uint64_t hops[RACE_BURST];

static void run_fib(uint32_t keys)
{
	for (uint32_t first = 0; first < keys; first += RACE_BURST)
		rte_fib_lookup_bulk(fib, host_order + first, hops, RACE_BURST);
}

static void run_scalar_fib(uint32_t keys)
{
	rte_fib_select_lookup(fib, RTE_FIB_LOOKUP_DIR24_8_SCALAR_MACRO);
	run_fib(keys);
	rte_fib_select_lookup(fib, RTE_FIB_LOOKUP_DEFAULT);
}

static void read_prefixes(const char *path, struct vec *prefixes)
{
	FILE *file = must(fopen(path, "r"));
	struct in_addr first;
	char line[256];

	while (fgets(line, sizeof(line), file)) {
		char *length = line;

		if (inet_pton(AF_INET, strsep(&length, "/\n"), &first) == 1)
			*vec_push(prefixes, struct prefix) =
				(struct prefix){ ntohl(first.s_addr),
						 length && *length ? atoi(length) : 32 };
	}
	fclose(file);
}

/* Two-byte next hops are the smallest that leave enough groups for long prefixes. */
static void fill_fib(const struct vec *prefixes)
{
	char *options[] = { "prefixes",	     "--no-huge",
			    "-m1024",	     "--no-pci",
			    "--no-shconf",   "--no-telemetry",
			    "--log-level=4", "--force-max-simd-bitwidth=512" };
	struct rte_fib_conf conf = { .type = RTE_FIB_DIR24_8, .max_routes = 2 * prefixes->count };
	const struct prefix *prefix;
	uint32_t groups = 0;

	conf.dir24_8.nh_sz = RTE_FIB_DIR24_8_2B;
	conf.dir24_8.num_tbl8 = 32700;
	vec_for_each(prefix, prefixes)
		groups += prefix->length > 24;
	if (groups > conf.dir24_8.num_tbl8) {
		conf.dir24_8.nh_sz = RTE_FIB_DIR24_8_4B;
		conf.dir24_8.num_tbl8 = groups + 64;
	}
	race_require(rte_eal_init(ARRAY_SIZE(options), options) >= 0, "DPDK starts");
	fib = must(rte_fib_create("fib", -1, &conf));
	vec_for_each(prefix, prefixes)
		race_require(!rte_fib_add(fib, prefix->first, prefix->length, 1),
			     "rte_fib has room");
}

static void pick_keys(const struct vec *prefixes, bool listed)
{
	for (uint32_t i = 0; i < RACE_KEYS; i++) {
		const struct prefix *in =
			(struct prefix *)prefixes->items + race_random() % prefixes->count;

		host_order[i] =
			listed ? in->first | (uint64_t)race_random() >> in->length : race_random();
		race_keys[i].s_addr = htonl(host_order[i]);
	}
	for (uint32_t i = 0; i < RACE_KEYS; i++) {
		rte_fib_lookup_bulk(fib, host_order + i, hops, 1);
		race_require(race_is_listed(i) == !!hops[0], "the contenders agree");
	}
}

int main(int argc, char **argv)
{
	const struct runner runners[] = { { "bloomwall", race_run_library, RACE_KEYS },
					  { "rte_fib", run_fib, RACE_KEYS },
					  { "rte_fib scalar", run_scalar_fib, RACE_KEYS } };
	AUTO_VEC struct vec prefixes = { 0 };
	AUTO_FREE char *work = NULL;

	race_require(argc == 2, "it is given a file");
	work = must_printf("library batch, %s", basename(argv[1]));
	read_prefixes(argv[1], &prefixes);
	race_require(prefixes.count, "the file has prefixes");
	fill_fib(&prefixes);
	for (int listed = 0; listed < 2; listed++) {
		pick_keys(&prefixes, listed);
		race(work, listed ? "listed" : "random", runners, ARRAY_SIZE(runners));
	}
	return 0;
}
#else
int main(void)
{
	say("skipped the race with rte_fib: libdpdk-dev is not installed");
	return 0;
}
#endif
