// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * approximate addresses|texts COUNT RATE
 * The library on that many approximate keys, beside libbloom at the same rate.
 */
#include <arpa/inet.h>
#include <bloom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "bench/lookups/race.h"

#define KEYS (1U << 18)
#define TEXT_BYTES 40

static struct bloomwall_text texts[KEYS];
static struct bloomwall_answer batched[KEYS];
static struct bloomwall *handle;
static struct bloom peer;
static bool of_texts;
static uint32_t single_positives, peer_positives;

/* A name of 9 to 32 bytes that no other @index has. Returns its length. */
static uint32_t spell(uint32_t index, char text[TEXT_BYTES])
{
	const uint32_t number = race_host(index);

	return sprintf(text, "%x%.*s.example", number, (int)(number % 17), "-some-other-words");
}

static const char *text_at(uint32_t i)
{
	return (const char *)(uintptr_t)texts[i].bytes;
}

static void load(uint32_t count, const char *rate)
{
	AUTO_FREE char *command =
		must_printf("bloomwall load --force --bogons --approximate %s %s - >/dev/null 2>&1",
			    rate, of_texts ? "--text" : "");
	FILE *list = must(popen(command, "w"));

	race_require(!bloom_init(&peer, (int)count, strtod(rate, NULL)), "libbloom starts");
	for (uint32_t i = 0; i < count; i++) {
		const struct in_addr address = { htonl(race_host(i)) };
		char text[TEXT_BYTES];

		if (of_texts)
			bloom_add(&peer, text, (int)spell(i, text));
		else
			bloom_add(&peer, &address, sizeof(address));
		fprintf(list, "%s\n", of_texts ? text : inet_ntoa(address));
	}
	race_require(!pclose(list), "`bloomwall load` succeeds");
	handle = race_library();
}

/* Returns how many of the keys are listed. */
static uint32_t pick_keys(uint32_t count, uint32_t listed_percent)
{
	static char spelling[KEYS * TEXT_BYTES];
	uint32_t listed = 0;
	char *next = spelling;

	for (uint32_t i = 0; i < KEYS; i++) {
		const uint32_t index =
			race_random() % 100 < listed_percent ? race_random() % count : count + i;

		race_keys[i].s_addr = htonl(race_host(index));
		texts[i] = (struct bloomwall_text){ (uintptr_t)next,
						    of_texts ? spell(index, next) : 0, 0 };
		next += texts[i].length;
		listed += index < count;
	}
	return listed;
}

static void run_libbloom(uint32_t keys)
{
	uint32_t positives = 0;

	for (uint32_t i = 0; i < keys; i++)
		positives += of_texts ? bloom_check(&peer, text_at(i), (int)texts[i].length) :
					bloom_check(&peer, &race_keys[i], sizeof(race_keys[i]));
	peer_positives = positives;
}

static void run_singly(uint32_t keys)
{
	struct sockaddr_in source = { .sin_family = AF_INET };
	uint32_t positives = 0;

	for (uint32_t i = 0; of_texts && i < keys; i++)
		positives += bloomwall_test_text(handle, text_at(i), texts[i].length, NULL) > 0;
	for (uint32_t i = 0; !of_texts && i < keys; i++) {
		source.sin_addr = race_keys[i];
		positives +=
			bloomwall_test_sockaddr(handle, (void *)&source, sizeof(source), NULL) > 0;
	}
	single_positives = positives;
}

static void run_batches(uint32_t keys)
{
	for (uint32_t i = 0; i < keys; i += RACE_BURST)
		race_require(!(of_texts ? bloomwall_batch_text(handle, texts + i, RACE_BURST,
							       batched + i) :
					  bloomwall_batch_ipv4(handle, race_keys + i, RACE_BURST,
							       batched + i)),
			     "a batch is answered");
}

static void check_answers(uint32_t listed, double rate)
{
	uint32_t positives = 0;

	for (uint32_t i = 0; i < KEYS; i++)
		positives += batched[i].verdict == BLOOMWALL_MAYBE;
	race_require(positives == single_positives, "the calls agree");
	race_require(positives >= listed && peer_positives >= listed, "no listed key is missed");
	race_require(positives - listed <= 2 * rate * KEYS + 10, "the rate is kept");
}

int main(int argc, char **argv)
{
	static const char *const loads[] = { "clean", "mixed", "flood" };
	const struct runner runners[] = { { "bloomwall", run_singly, KEYS },
					  { "libbloom", run_libbloom, KEYS },
					  { "bloomwall", run_batches, KEYS } };
	uint32_t count;

	race_require(argc == 4, "it is given addresses or texts, a count and a rate");
	of_texts = !strcmp(argv[1], "texts");
	count = strtoul(argv[2], NULL, 10);
	load(count, argv[3]);
	for (uint32_t i = 0; i < ARRAY_SIZE(loads); i++) {
		const uint32_t listed = pick_keys(count, 50 * i);

		for (int in_batches = 0; in_batches < 2; in_batches++) {
			AUTO_FREE char *work = must_printf("library, approximate, %s: %u %s at %s",
							   in_batches ? "in a batch" : "one call",
							   count, argv[1], argv[3]);

			race(work, loads[i], runners + in_batches, 2);
		}
		check_answers(listed, strtod(argv[3], NULL));
	}
	return 0;
}
