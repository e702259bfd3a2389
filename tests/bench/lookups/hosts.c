// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The library on a million IPv4 hosts, exact, beside libbloom at 1%. */
#include <arpa/inet.h>
#include <bloom.h>

#include "base/memory.h"
#include "bench/lookups/race.h"

static struct bloom peer;

static void run_libbloom(uint32_t keys)
{
	for (uint32_t i = 0; i < keys; i++)
		bloom_check(&peer, &race_keys[i], sizeof(race_keys[i]));
}

static void run_singly(uint32_t keys)
{
	struct bloomwall *handle = race_library();

	for (uint32_t i = 0; i < keys; i++) {
		const struct sockaddr_in source = { .sin_family = AF_INET,
						    .sin_addr = race_keys[i] };

		bloomwall_test_sockaddr(handle, (const void *)&source, sizeof(source), NULL);
	}
}

int main(void)
{
	const struct runner runners[] = { { "bloomwall", race_run_library, RACE_KEYS },
					  { "libbloom", run_libbloom, RACE_KEYS / 4 } };
	const struct runner singly[] = { { "bloomwall", run_singly, RACE_KEYS / 4 }, runners[1] };

	race_load_hosts();
	race_require(!bloom_init(&peer, RACE_HOSTS, 0.01), "libbloom starts");
	for (uint32_t i = 0; i < RACE_HOSTS; i++)
		bloom_add(&peer, &(uint32_t){ htonl(race_host(i)) }, sizeof(uint32_t));

	for (int listed = 0; listed < 2; listed++) {
		const char *load = listed ? "listed" : "absent";

		for (uint32_t i = 0; i < RACE_KEYS; i++)
			race_keys[i].s_addr = htonl(
				race_host(listed ? race_random() % RACE_HOSTS : RACE_HOSTS + i));
		for (uint32_t i = 0; i < RACE_KEYS; i++)
			race_require(race_is_listed(i) == listed, "the answers are exact");
		race("library batch, 1M IPv4 hosts", load, runners, ARRAY_SIZE(runners));
		race("library single lookup, 1M IPv4 hosts", load, singly, ARRAY_SIZE(singly));
	}
	return 0;
}
