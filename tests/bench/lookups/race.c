// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "report/json.h"
#include "base/memory.h"
#include "bench/lookups/race.h"
#include "filter/hash.h"
#include "report/terminal.h"

#define ROUNDS 9

void race_print(const char *work, const char *load, const char *contender, const double *ns,
		size_t rounds)
{
	json_object(NULL);
	json_string("work", work);
	json_string("load", load);
	json_string("contender", contender);
	json_string("unit", "ns");
	json_array("rounds");
	for (size_t round = 0; round < rounds; round++)
		json_real(NULL, ns[round]);
	json_array_end();
	json_object_end();
}

void race(const char *work, const char *load, const struct runner *runners, size_t count)
{
	AUTO_FREE double *ns = must_calloc(count * ROUNDS, sizeof(*ns));

	for (size_t turn = 0; turn < count * ROUNDS; turn++) {
		const struct runner *runner = &runners[turn % count];
		const uint64_t start = bw_now();

		runner->run(runner->keys);
		ns[turn % count * ROUNDS + turn / count] =
			(double)(bw_now() - start) / runner->keys;
	}
	for (size_t i = 0; i < count; i++)
		race_print(work, load, runners[i].name, ns + i * ROUNDS, ROUNDS);
}

uint32_t race_random(void)
{
	static uint64_t state;

	return bw_mix(state += BW_GOLDEN64);
}

/* The hash is a permutation, so no two are the same. */
uint32_t race_host(uint32_t index)
{
	return bw_hash_ipv4(index, 0x0123456789abcdef);
}

void race_load_hosts(void)
{
	FILE *load = must(popen("bloomwall load --force --bogons - >/dev/null 2>&1", "w"));

	for (uint32_t i = 0; i < RACE_HOSTS; i++) {
		const uint32_t host = race_host(i);

		fprintf(load, "%u.%u.%u.%u\n", host >> 24, host >> 16 & 255, host >> 8 & 255,
			host & 255);
	}
	race_require(!pclose(load), "`bloomwall load` succeeds");
}

struct in_addr race_keys[RACE_KEYS];

struct bloomwall *race_library(void)
{
	static struct bloomwall *handle;

	race_require(handle || !bloomwall_open_pins(&handle, NULL), "the pins can be opened");
	return handle;
}

static const struct bloomwall_answer *ask_burst(uint32_t first)
{
	static struct bloomwall_answer answers[RACE_BURST];

	race_require(!bloomwall_batch_ipv4(race_library(), race_keys + first, RACE_BURST, answers),
		     "the library answers");
	return answers;
}

void race_run_library(uint32_t keys)
{
	for (uint32_t first = 0; first < keys; first += RACE_BURST)
		ask_burst(first);
}

bool race_is_listed(uint32_t index)
{
	static const struct bloomwall_answer *answers;

	if (!answers || index % RACE_BURST == 0)
		answers = ask_burst(index);
	return answers[index % RACE_BURST].verdict || answers[index % RACE_BURST].flags;
}

void race_give_up(const char *what)
{
	say("the benchmark needs that %s", what);
	exit(EXIT_ERROR);
}
