// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * calls library|ioctl POLICY FILE...
 * Each batch beside single calls with the same keys. The files are loaded already, and give the
 * listed keys.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "bench/lookups/race.h"

#define KEYS (1U << 18)
#define TEXT_BYTES 64

struct prefix {
	uint32_t word[4];
	uint32_t length;
};

static const struct call {
	const char *name;
	enum bloomwall_format format;
	unsigned int ipv6_percent;
	uint8_t protocol;
} calls[] = {
	{ "IPv4 addresses", BLOOMWALL_FORMAT_IPV4, 0, 0 },
	{ "IPv6 addresses", BLOOMWALL_FORMAT_IPV6, 100, 0 },
	{ "keys, 30% IPv6", BLOOMWALL_FORMAT_KEY, 30, 0 },
	{ "tuples, 30% IPv6", BLOOMWALL_FORMAT_KEY, 30, IPPROTO_TCP },
	{ "texts", BLOOMWALL_FORMAT_TEXT, 0, 0 },
}, *call;

static struct vec prefixes[2], words;
static struct bloomwall_key keys[KEYS];
static struct in6_addr ipv6[KEYS];
static struct bloomwall_text texts[KEYS];
static char spelling[KEYS * TEXT_BYTES];
static struct bloomwall_answer batched[KEYS], single[KEYS];
static struct bloomwall *handle;
static int device = -1;

static void read_keys(const char *path)
{
	FILE *file = must(fopen(path, "r"));
	char line[4096];

	while (fgets(line, sizeof(line), file)) {
		const size_t end = strcspn(line, "/ \t\r\n#;");
		const bool is_ipv6 = memchr(line, ':', end);
		struct prefix prefix = { .length = line[end] == '/' ? atoi(line + end + 1) : 128 };

		line[end] = '\0';
		if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, line, prefix.word) == 1)
			*vec_push(&prefixes[is_ipv6], struct prefix) = prefix;
		else if (end)
			*vec_push(&words, char *) = must(strdup(line));
	}
	fclose(file);
}

/* An unlisted IPv6 key is drawn from 2000::/3. */
static void pick_address(struct bloomwall_key *key, bool is_ipv6, bool listed)
{
	const struct vec *from = &prefixes[is_ipv6];
	struct prefix in = { { htonl(is_ipv6 << 29) }, 3 * is_ipv6 };

	if (listed && from->count)
		in = ((struct prefix *)from->items)[race_random() % from->count];
	key->family = is_ipv6 ? AF_INET6 : AF_INET;
	for (uint32_t i = 0; i < (is_ipv6 ? 4 : 1); i++) {
		const uint32_t fixed = in.length > 32 * i ? in.length - 32 * i : 0;

		key->src[i] = in.word[i] | htonl(fixed < 32 ? race_random() >> fixed : 0);
	}
}

static char *text_at(uint32_t i)
{
	return (char *)(uintptr_t)texts[i].bytes;
}

static void pick_text(uint32_t i, bool listed)
{
	char *text = i ? text_at(i - 1) + texts[i - 1].length : spelling;

	snprintf(text, TEXT_BYTES, "%s", ((char **)words.items)[race_random() % words.count]);
	if (!listed)
		*text = (char)(0x80 | race_random());
	texts[i] = (struct bloomwall_text){ (uintptr_t)text, strlen(text), 0 };
}

static void pick_keys(unsigned int listed_percent)
{
	for (uint32_t i = 0; i < KEYS; i++) {
		const bool listed = race_random() % 100 < listed_percent;
		struct bloomwall_key *key = &keys[i];

		*key = (struct bloomwall_key){ .protocol = call->protocol };
		pick_address(key, race_random() % 100 < call->ipv6_percent, listed);
		if (call->protocol) {
			key->dst[0] = htonl(0x20010db8);
			key->src_port = race_random();
			key->dst_port = htons(443);
		}
		memcpy(&race_keys[i], key->src, sizeof(race_keys[i]));
		memcpy(&ipv6[i], key->src, sizeof(ipv6[i]));
		if (call->format == BLOOMWALL_FORMAT_TEXT)
			pick_text(i, listed);
	}
}

static int ask_device(const void *first, uint32_t count, struct bloomwall_answer *answers)
{
	struct bloomwall_batch batch = { .keys = (uintptr_t)first,
					 .answers = (uintptr_t)answers,
					 .count = count,
					 .format = call->format };

	return ioctl(device, BLOOMWALL_IOC_BATCH, &batch);
}

static int ask_batch(uint32_t i)
{
	const void *const from[] = { keys + i, race_keys + i, ipv6 + i, texts + i };

	if (device >= 0)
		return ask_device(from[call->format], RACE_BURST, batched + i);
	switch (call->format) {
	case BLOOMWALL_FORMAT_IPV4:
		return bloomwall_batch_ipv4(handle, race_keys + i, RACE_BURST, batched + i);
	case BLOOMWALL_FORMAT_IPV6:
		return bloomwall_batch_ipv6(handle, ipv6 + i, RACE_BURST, batched + i);
	case BLOOMWALL_FORMAT_TEXT:
		return bloomwall_batch_text(handle, texts + i, RACE_BURST, batched + i);
	default:
		return bloomwall_batch(handle, keys + i, RACE_BURST, batched + i);
	}
}

static void run_batches(uint32_t count)
{
	for (uint32_t i = 0; i < count; i += RACE_BURST)
		race_require(!ask_batch(i), "a batch is answered");
}

static void run_library_singly(uint32_t count)
{
	const bool is_text = call->format == BLOOMWALL_FORMAT_TEXT;

	for (uint32_t i = 0; i < count; i++) {
		if (is_text)
			bloomwall_test_text(handle, text_at(i), texts[i].length, single + i);
		else
			bloomwall_test(handle, keys + i, single + i);
	}
}

static void run_ioctl_singly(uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		struct bloomwall_lookup lookup = { .key = keys[i] };

		if (call->format == BLOOMWALL_FORMAT_TEXT)
			ask_device(texts + i, 1, &lookup.answer);
		else
			ioctl(device, BLOOMWALL_IOC_LOOKUP, &lookup);
		single[i] = lookup.answer;
	}
}

static void race_call(const char *way, const char *policy)
{
	static const char *const loads[] = { "random", "mixed", "listed" };
	const uint32_t count = handle ? KEYS : KEYS / 32;
	const struct runner runners[] = {
		{ "bloomwall", run_batches, count },
		{ "our single calls", handle ? run_library_singly : run_ioctl_singly, count },
	};
	AUTO_FREE char *work = must_printf("%s calls, %s, %s", way, policy, call->name);

	for (unsigned int load = 0; load < ARRAY_SIZE(loads); load++) {
		pick_keys(50 * load);
		race(work, loads[load], runners, ARRAY_SIZE(runners));
		race_require(!memcmp(batched, single, count * sizeof(*single)), "the calls agree");
	}
}

int main(int argc, char **argv)
{
	race_require(argc > 3, "it is given library or ioctl, a name and files");
	if (strcmp(argv[1], "ioctl") != 0)
		handle = race_library();
	else
		device = open(BLOOMWALL_DEVICE, O_RDONLY);
	for (int i = 3; i < argc; i++)
		read_keys(argv[i]);
	for (call = calls; call < calls + ARRAY_SIZE(calls); call++) {
		if (call->format == BLOOMWALL_FORMAT_TEXT ? words.count :
							    prefixes[!!call->ipv6_percent].count)
			race_call(argv[1], argv[2]);
	}
	return 0;
}
