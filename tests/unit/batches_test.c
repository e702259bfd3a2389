// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Batches of each format, in each set of instructions, against the lookup of one key. */
#include <arpa/inet.h>
#include <errno.h>

#include "client/handle.h"
#include "client/vector.h"
#include "support/harness.h"
#include "support/mock.h"
#include "support/scenario.h"
#include "support/spacing.h"

#define KEYS (1U << 16)
#define FORMATS 4
#define WORDS 5000

static struct bloomwall_key keys[KEYS];
static __be32 ipv4[KEYS], ipv6[KEYS][4];
static struct bloomwall_text texts[KEYS];
static struct bloomwall_answer answers[KEYS + 1];
static const void *const keys_in[FORMATS] = { keys, ipv4, ipv6, texts };

static void map_to_ipv6(__be32 addr[4])
{
	addr[3] = addr[0];
	addr[2] = htonl(0xffff);
	addr[0] = 0;
}

/* Runs of listed words take turns with mixed ones. Half of the words are listed. */
static void pick_texts(void)
{
	static char words[2 * WORDS][64];
	FILE *list = must(fopen("/run/words", "w"));

	for (uint32_t i = 0; i < 2 * WORDS; i++) {
		snprintf(words[i], sizeof(words[i]), "%0*x", i % 40, i);
		if (i < WORDS)
			fprintf(list, "%s\n", words[i]);
	}
	fclose(list);
	for (uint32_t i = 0; i < KEYS; i++) {
		const char *word = words[random_below(i / 1000 % 2 ? WORDS : 2 * WORDS)];

		texts[i] = (struct bloomwall_text){ (uintptr_t)word, strlen(word) - one_in(50), 0 };
	}
}

/* Likewise runs of addresses that are all listed, and of keys that are all of one family. */
static int pick_keys(void **state)
{
	(void)state;
	random_seed(18);
	for (uint32_t i = 0; i < KEYS; i++) {
		const uint32_t run = i / 1000 % 4;
		uint32_t index;

		do
			index = random_below(SCENARIO_KEYS);
		while ((run == 1 && !scenario_answer(0, index & ~7).list) ||
		       (run == 2 && index % 2));
		keys[i] = scenario_key(index);
		ipv4[i] = scenario_key(index & ~7).src[0];
		if (keys[i].protocol == IPPROTO_UDP && one_in(4)) {
			keys[i].src_port = htons(index % 2 ? BW_DHCP6_SERVER : BW_DHCP_SERVER);
			keys[i].dst_port = htons(index % 2 ? BW_DHCP6_CLIENT : BW_DHCP_CLIENT);
		}
		memcpy(ipv6[i], keys[i].src, sizeof(ipv6[i]));
		if (keys[i].family == AF_INET)
			map_to_ipv6(ipv6[i]);
		if (keys[i].family == AF_INET && one_in(4)) {
			keys[i].family = AF_INET6;
			map_to_ipv6(keys[i].src);
			if (keys[i].protocol)
				map_to_ipv6(keys[i].dst);
		}
	}
	pick_texts();
	return 0;
}

static struct bw_request request_for(enum bloomwall_format format, uint32_t first, uint32_t count)
{
	memset(answers, 0xff, (count + 1) * sizeof(*answers));
	return (struct bw_request){ format, count,
				    (const char *)keys_in[format] + first * bw_format_bytes(format),
				    answers };
}

static void compare(const struct bw_filter *filter, enum bloomwall_format format, uint32_t first,
		    uint32_t count)
{
	static struct bloomwall_answer expected[KEYS + 1];
	struct bw_request request = request_for(format, first, count);

	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(bw_answer_one(filter, &request, i), 0);
	memcpy(expected, answers, (count + 1) * sizeof(*answers));
	for (enum bw_vector vector = 0; vector <= bw_vector_best(); vector++) {
		request = request_for(format, first, count);
		assert_int_equal(bw_vector_answer(vector, filter, &request), 0);
		for (uint32_t i = 0; i <= count; i++) {
			if (answer_code(answers[i]) != answer_code(expected[i]))
				fail_msg("key %u of format %d, in vector set %d: %#x, not %#x",
					 first + i, format, vector, answer_code(answers[i]),
					 answer_code(expected[i]));
		}
	}
}

/* The calls for one key, which have a lookup for each shape. */
static void compare_singles(struct bloomwall *handle, enum bloomwall_format format)
{
	compare(&handle->mapped.filter, format, 0, KEYS);
	for (uint32_t i = 0; i < KEYS; i++) {
		const struct bloomwall_key host = { .src = { ipv4[i] }, .family = AF_INET };
		struct bloomwall_answer answer;

		assert_int_equal(bloomwall_test(handle,
						format == BLOOMWALL_FORMAT_KEY ? &keys[i] : &host,
						&answer),
				 answers[i].verdict);
		assert_int_equal(answer_code(answer), answer_code(answers[i]));
	}
	compare(&handle->mapped.filter, BLOOMWALL_FORMAT_TEXT, 0, WORDS);
	for (uint32_t i = 0; i < WORDS; i++)
		assert_int_equal(bloomwall_test_text(handle, bw_text_bytes(&texts[i]),
						     texts[i].length, NULL),
				 answers[i].verdict);
}

/* With each choice of slots, and with lengths around those of a vector and of a chunk. */
static void compare_loaded(void)
{
	struct bloomwall *handle;

	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	for (unsigned int slots = 1; slots < 1 << BW_SLOTS; slots++) {
		struct bw_filter filter = handle->mapped.filter;

		for (int slot = 0; slot < BW_SLOTS; slot++)
			if (!(slots & 1 << slot))
				filter.slot[slot] = (struct bw_view){ NULL, 0 };
		for (int format = 0; format < FORMATS; format++) {
			compare(&filter, format, 0, KEYS);
			for (uint32_t count = 0; count < 40; count++) {
				compare(&filter, format, 1001 * count, count);
				compare(&filter, format, 1001 * count, BW_CHUNK - 20 + count);
			}
		}
	}
	compare_singles(handle, BLOOMWALL_FORMAT_KEY);
	bloomwall_close(handle);
}

static void batches_agree_with_single_lookups(void **state)
{
	static const char *const changes[] = {
		"load --force hosts.0 --text /run/words",
		"load --force ranges.0 hosts.0 flows.0",
		"load --force --inbound hosts.0 ranges.0",
		"load --force --count-only hosts.0 ranges.0 --text /run/words",
		"load --force --approximate 0.01 hosts.0 ranges.0 flows.0 --text /run/words",
		"load --force --approximate 0.1 hosts.0 --text /run/words",
		"load --force --hashes 16 --approximate 0.1 hosts.0 ranges.0 --text /run/words",
		"load --force --hashes 3 --approximate 0.1 hosts.0 flows.0 --text /run/words",
		"load --force --bogons hosts.0 --match destination /run/servers",
		"load --force hosts.0 && bloomwall add --force --ports tcp/22 11.0.0.0/9 2a00::/26",
		"add - <flows.0",
	};

	(void)state;
	scenario_load(0);
	scenario_run("printf '%%s\\n' 192.0.2.1 2001:db8:: >/run/servers");
	compare_loaded();
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		scenario_run("bloomwall %s", changes[i]);
		compare_loaded();
	}
	scenario_unload();
}

/* From fewer allowances than an image has bands to more, so most chunks meet none of them. */
static void batches_heed_each_allowance_that_overrules_a_list(void **state)
{
	FILE *allowed = must(fopen("/run/allowed", "w"));
	const size_t spacing = KEYS / (4 * BW_BANDS_MAX) - 1;
	char text[INET6_ADDRSTRLEN];
	size_t count = 0;

	(void)state;
	scenario_load(0);
	scenario_unload();
	for (uint32_t index = 0; count < 4 * BW_BANDS_MAX; index += 8) {
		const struct bloomwall_key key = scenario_key(index + count % 2);
		struct bloomwall *handle;

		if (!scenario_answer(0, index + count % 2).list)
			continue;
		keys[spacing * count++] = key;
		fprintf(allowed, "%s\n", inet_ntop(key.family, key.src, text, sizeof(text)));
		fflush(allowed);
		scenario_run("bloomwall load --force --allow /run/allowed hosts.0 ranges.0");
		assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
		compare(&handle->mapped.filter, BLOOMWALL_FORMAT_KEY, 0, KEYS);
		for (size_t i = 0; i < count; i++)
			assert_int_equal(answers[spacing * i].flags, BLOOMWALL_ANSWER_ALLOWED);
		bloomwall_close(handle);
	}
	fclose(allowed);
	scenario_unload();
}

/* Changes one word of the @words of @text, and then its last so that the hash stays the same. */
static void forge_text(uint64_t *text, uint32_t words, uint32_t changed, uint64_t seed)
{
	uint64_t true_hash = bw_text_first(words * BW_TEXT_STEP, seed), forged_hash = true_hash;

	for (uint32_t i = 0; i + 1 < words; i++) {
		true_hash = bw_text_next(true_hash, text[i]);
		text[i] ^= i == changed;
		forged_hash = bw_text_next(forged_hash, text[i]);
	}
	text[words - 1] ^= bw_fold(true_hash ^ forged_hash);
}

static void a_text_with_the_hash_of_a_listed_one_is_clear(void **state)
{
	struct bloomwall *handle;
	uint64_t listed[6], forged[6], seed;

	(void)state;
	memset(listed, 'x', sizeof(listed));
	scenario_load(0);
	scenario_run(
		"for n in 16 24 32 40 48; do printf \"%%${n}s\\n\" | tr ' ' x; done >/run/words");
	scenario_run("bloomwall load --force --text /run/words");
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	seed = bw_view_header(handle->mapped.filter.slot)->seed;
	for (uint32_t words = 2; words <= ARRAY_SIZE(listed); words++) {
		const uint32_t length = words * BW_TEXT_STEP;

		assert_int_equal(bloomwall_test_text(handle, listed, length, NULL),
				 BLOOMWALL_BLOCKED);
		for (uint32_t changed = 0; changed + 1 < words; changed++) {
			forge_text(memcpy(forged, listed, length), words, changed, seed);
			assert_int_equal(bw_key_text(forged, length, seed).hash,
					 bw_key_text(listed, length, seed).hash);
			assert_int_equal(bloomwall_test_text(handle, forged, length, NULL),
					 BLOOMWALL_CLEAR);
			for (uint32_t i = 0; i < BW_BATCH_FEWEST; i++)
				texts[i] = (struct bloomwall_text){
					(uintptr_t)(i % 2 ? forged : listed), length, 0
				};
			compare(&handle->mapped.filter, BLOOMWALL_FORMAT_TEXT, 0, BW_BATCH_FEWEST);
		}
	}
	pick_texts();
	bloomwall_close(handle);
	scenario_unload();
}

static void batches_agree_on_many_hosts_and_on_grids(void **state)
{
	(void)state;
	for (const struct spacing *spacing = spacings; spacing < spacings + SPACINGS; spacing++) {
		struct bloomwall *handle;

		spacing_load(spacing);
		for (uint32_t i = 0; i < KEYS; i++)
			ipv4[i] = spacing_key(spacing, i);
		assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
		assert_int_equal(!!bw_view_header(handle->mapped.filter.slot)->table[BW_HOST4].line,
				 spacing->length == 32);
		compare_singles(handle, BLOOMWALL_FORMAT_IPV4);
		bloomwall_close(handle);
	}
}

static void a_handle_changes_shape_with_the_policy(void **state)
{
	static const struct {
		const char *change;
		const struct bw_client_shape *shape;
	} steps[] = {
		{ "load --force hosts.0", &bw_shape_hosts },
		{ "load --force --approximate 0.01 hosts.0", &bw_shape_approximate },
		{ "load --force hosts.0 --text /run/words", &bw_shape_hosts },
		{ "add --force 11.0.0.0/9 2a00::/26", &bw_shape_addresses },
		{ "add --force --ports tcp/22 11.128.0.0/9 2a00:40::/26", &bw_shape_general },
		{ "unload && bloomwall load --force ranges.0 hosts.0", &bw_shape_addresses },
		{ "load --force --count-only hosts.0", &bw_shape_general },
	};
	struct bloomwall *handle;

	(void)state;
	scenario_load(0);
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	scenario_unload();
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		scenario_run("bloomwall %s", steps[i].change);
		assert_true(bloomwall_test(handle, keys, NULL) >= 0);
		assert_ptr_equal(handle->mapped.shape,
				 BW_LEAN_CAN_RUN ? steps[i].shape : &bw_shape_general);
		compare_singles(handle, BLOOMWALL_FORMAT_KEY);
	}
	bloomwall_close(handle);
	scenario_unload();
}

static void one_bad_key_fails_a_long_batch(void **state)
{
	const struct bw_request of_keys = request_for(BLOOMWALL_FORMAT_KEY, 0, 1000);
	const struct bw_request of_texts = request_for(BLOOMWALL_FORMAT_TEXT, 0, 1000);
	struct bloomwall *handle;

	(void)state;
	scenario_load(0);
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	keys[700].reserved = 1;
	texts[700].length = BLOOMWALL_TEXT_MAX + 1;
	for (enum bw_vector vector = 0; vector <= bw_vector_best(); vector++) {
		assert_int_equal(bw_vector_answer(vector, &handle->mapped.filter, &of_keys),
				 -EINVAL);
		assert_int_equal(bw_vector_answer(vector, &handle->mapped.filter, &of_texts),
				 -E2BIG);
	}
	bloomwall_close(handle);
}

/* A reader that a remap overtakes sees such images. Their answers mean nothing. */
static void batches_survive_damaged_images(void **state)
{
	uint64_t seed = 0;
	struct mock mock;

	(void)state;
	scenario_load(0);
	mock_create(&mock, NULL);
	for (uint32_t round = 0; round < 6000; round++) {
		const struct bw_request request = request_for(random_below(FORMATS), round, 1000);

		if (round % 100 == 0)
			mock_publish_loaded(&mock);
		mock_damage(&mock, &seed);
		assert_int_equal(
			bw_vector_answer(round % (bw_vector_best() + 1), &mock.filter, &request),
			0);
		for (uint32_t i = 0; i < request.count; i++)
			assert_in_range(answers[i].verdict, BLOOMWALL_CLEAR, BLOOMWALL_MAYBE);
	}
	mock_destroy(&mock);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(batches_agree_with_single_lookups, pick_keys),
		cmocka_unit_test_setup(batches_heed_each_allowance_that_overrules_a_list,
				       pick_keys),
		cmocka_unit_test(a_text_with_the_hash_of_a_listed_one_is_clear),
		cmocka_unit_test_setup(batches_agree_on_many_hosts_and_on_grids, pick_keys),
		cmocka_unit_test_setup(a_handle_changes_shape_with_the_policy, pick_keys),
		cmocka_unit_test_setup(one_bad_key_fails_a_long_batch, pick_keys),
		cmocka_unit_test_setup(batches_survive_damaged_images, pick_keys),
	};

	if (bw_vector_best() != BW_VECTOR_AVX512)
		printf("# skipped the vector instructions that this processor lacks\n");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
