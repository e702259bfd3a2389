// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The device's ioctls on a million IPv4 hosts, beside bpf(2) on a hash map. It runs in a guest. */
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "bench/lookups/race.h"

#define KEYS (1U << 20)

static struct bloomwall_answer answers[BLOOMWALL_BATCH_MAX];
static uint32_t expected; /* keys in two that are listed */
static int device, map;

static void run_batches(uint32_t keys)
{
	for (uint32_t first = 0; first < keys; first += BLOOMWALL_BATCH_MAX) {
		struct bloomwall_batch batch = { .keys = (uintptr_t)(race_keys + first),
						 .answers = (uintptr_t)answers,
						 .count = BLOOMWALL_BATCH_MAX,
						 .format = BLOOMWALL_FORMAT_IPV4 };

		race_require(!ioctl(device, BLOOMWALL_IOC_BATCH, &batch), "the device answers");
	}
}

static void run_singly(uint32_t keys)
{
	struct bloomwall_lookup lookup = { .key.family = AF_INET };

	for (uint32_t i = 0; i < keys; i++) {
		lookup.key.src[0] = race_keys[i].s_addr;
		race_require(!ioctl(device, BLOOMWALL_IOC_LOOKUP, &lookup) &&
				     (lookup.answer.verdict || lookup.answer.flags) ==
					     (i % 2 < expected),
			     "the device is right");
	}
}

static void run_bpf(uint32_t keys)
{
	uint32_t value;

	for (uint32_t i = 0; i < keys; i++)
		race_require(!bpf_map_lookup_elem(map, &race_keys[i], &value) == (i % 2 < expected),
			     "the hash map is right");
}

int main(void)
{
	static const char *const loads[] = { "absent", "mixed", "listed" };
	const struct runner batched[] = { { "bloomwall", run_batches, KEYS },
					  { "bpf(2) hash lookup", run_bpf, KEYS / 32 } };
	const struct runner singly[] = { { "bloomwall", run_singly, KEYS / 32 }, batched[1] };
	uint32_t count = RACE_HOSTS;

	race_load_hosts();
	device = open(BLOOMWALL_DEVICE, O_RDONLY);
	map = bpf_map_create(BPF_MAP_TYPE_HASH, NULL, 4, 4, RACE_HOSTS, NULL);
	for (uint32_t i = 0; i < RACE_HOSTS; i++)
		race_keys[i].s_addr = htonl(race_host(i));
	race_require(!bpf_map_update_batch(map, race_keys, race_keys, &count, NULL),
		     "the hash map fills");

	for (expected = 0; expected < ARRAY_SIZE(loads); expected++) {
		for (uint32_t i = 0; i < KEYS; i++)
			race_keys[i].s_addr = htonl(race_host(
				i % 2 < expected ? race_random() % RACE_HOSTS : RACE_HOSTS + i));
		run_batches(BLOOMWALL_BATCH_MAX);
		for (uint32_t i = 0; i < BLOOMWALL_BATCH_MAX; i++)
			race_require((answers[i].verdict || answers[i].flags) == (i % 2 < expected),
				     "the batch is right");
		race("batched ioctl, 1M IPv4 hosts", loads[expected], batched, ARRAY_SIZE(batched));
		race("single ioctl, 1M IPv4 hosts", loads[expected], singly, ARRAY_SIZE(singly));
	}
	return 0;
}
