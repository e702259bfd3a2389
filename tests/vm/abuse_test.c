// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Damaged images and random ioctls, from fixed seeds. A stray read ends in an oops or a KASAN
 * report, and an endless loop in the guest's time limit.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "kernel/device.h"
#include "support/module.h"

#define KEYS 600

static struct mock mock;

static int bind_scenario(void **state)
{
	scenario_load(0);
	mock_create(&mock, NULL);
	mock_publish_loaded(&mock);
	return module_setup(state) || mock_bind(&mock, true);
}

static void ask_everything(uint64_t *seed)
{
	const char bytes[] = SCENARIO_LISTED_TEXT;
	const struct bloomwall_text text = { (uintptr_t)bytes, sizeof(bytes) - 1, 0 };
	struct bloomwall_list list = { .number = 1 + mock_random(seed) % 4 };
	const uint32_t first = mock_random(seed) % SCENARIO_KEYS;
	const struct asker device = asker_of_ioctl_batches();
	struct bloomwall_info info = { 0 };
	struct bloomwall_answer answer;
	int err;

	assert_true(scenario_mistakes(device, first, KEYS, 0, 0) >= 0);
	assert_true(scenario_mistakes(asker_of_ioctl_singles(), first, 8, 0, 0) >= 0);
	assert_int_equal(device.ask(NULL, BLOOMWALL_FORMAT_TEXT, &text, 1, &answer), 0);
	err = module_ioctl(BLOOMWALL_IOC_LIST, &list);
	assert_true(!err || err == -ENOENT);
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_INFO, &info), 0);
	for (int slot = 0; slot < BW_SLOTS; slot++)
		assert_in_range(info.bytes[slot], 1, mock.filter.slot[slot].lines * BW_LINE_BYTES);
}

static void a_damaged_image_never_leads_the_module_astray(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 1000; round++) {
		if (round % 50 == 0)
			mock_publish_loaded(&mock);
		mock_damage(&mock, &seed);
		ask_everything(&seed);
	}
	assert_true(scenario_mistakes(asker_of_ioctl_batches(), 0, 50000, 0, 0) > 0);
}

/* Each piece of damage to a header is undone, so that lookups keep getting past it. */
static void *keep_rewriting(void *stop)
{
	union bw_page *headers = must_calloc(BW_SLOTS, sizeof(*headers));
	static uint64_t seed = 2;

	for (int slot = 0; slot < BW_SLOTS; slot++)
		memcpy(&headers[slot], mock.filter.slot[slot].base, sizeof(*headers));
	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED)) {
		mock_damage(&mock, &seed);
		for (int slot = 0; slot < BW_SLOTS; slot++)
			memcpy((void *)mock.filter.slot[slot].base, &headers[slot],
			       sizeof(*headers));
	}
	free(headers);
	return NULL;
}

static void nor_does_an_image_that_is_rewritten_during_lookups(void **state)
{
	uint64_t seed = 3;

	(void)state;
	for (int round = 0; round < 20; round++) {
		pthread_t writer;
		bool stop = false;

		mock_publish_loaded(&mock);
		assert_int_equal(pthread_create(&writer, NULL, keep_rewriting, &stop), 0);
		for (int i = 0; i < 25; i++)
			ask_everything(&seed);
		__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
		pthread_join(writer, NULL);
	}
}

static void a_map_that_only_has_the_name_of_a_slot_reads_as_empty(void **state)
{
	const struct {
		enum bpf_map_type type;
		uint32_t flags, bytes;
	} impostors[] = { { BPF_MAP_TYPE_HASH, 0, BW_PAGE_BYTES },
			  { BPF_MAP_TYPE_ARRAY, 0, BW_PAGE_BYTES },
			  { BPF_MAP_TYPE_ARRAY, BPF_F_MMAPABLE, BW_LINE_BYTES } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(impostors); i++) {
		LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = impostors[i].flags);
		AUTO_CLOSE const int map =
			bpf_map_create(impostors[i].type, bw_slot_name(BW_SLOT_LISTS), 4,
				       impostors[i].bytes, 1, &options);

		mock_swap(&mock, &map, 1, false);
		assert_int_equal(module_test_host(1), -ENODATA);
	}
	mock_swap(&mock, mock.slot_fd, BW_SLOTS, false);
}

#define ARENA_BYTES (16 * BW_PAGE_BYTES)

/* Mostly zeros and small numbers, so that many calls get past the first checks. */
static uint64_t plausible_word(const char *arena, uint64_t *seed)
{
	const uint64_t noise = mock_random(seed);
	const uint64_t words[] = {
		0,
		0,
		noise % 5,
		noise % 1000 | (noise >> 32) % 4 << 32,
		(uint64_t)(noise % 2 ? AF_INET : AF_INET6) << 32,
		(uintptr_t)arena + noise % ARENA_BYTES,
		(uintptr_t)arena + noise % ARENA_BYTES / 8 * 8,
		noise,
	};

	return words[mock_random(seed) % ARRAY_SIZE(words)];
}

static void random_ioctls_get_an_answer_or_a_documented_error(void **state)
{
	const unsigned long commands[] = { BLOOMWALL_IOC_INFO,	 BLOOMWALL_IOC_LIST,
					   BLOOMWALL_IOC_LOOKUP, BLOOMWALL_IOC_BATCH,
					   BLOOMWALL_IOC_BATCH,	 BLOOMWALL_IOC_BIND };
	char *arena = mmap(NULL, 4 * ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned int answered[ARRAY_SIZE(commands)] = { 0 };
	uint64_t seed = 4;

	(void)state;
	mock_publish_loaded(&mock);
	assert_int_equal(mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE), 0);
	for (int call = 0; call < 100000; call++) {
		const size_t command = mock_random(&seed) % ARRAY_SIZE(commands);
		const size_t at = mock_random(&seed) % (ARENA_BYTES / 8);
		uint64_t *argument = (uint64_t *)arena + at;
		int err;

		for (size_t i = 0; i < 7 && at + i < ARENA_BYTES / 8; i++)
			argument[i] = plausible_word(arena, &seed);
		err = -module_ioctl(commands[command], argument);
		answered[command] += !err;
		if (err && err != EINVAL && err != EFAULT && err != E2BIG && err != ENOENT &&
		    err != EBADF)
			fail_msg("call %d failed with errno %d", call, err);
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		assert_true(answered[i] || commands[i] == BLOOMWALL_IOC_BIND);
	assert_int_equal(scenario_mistakes(asker_of_ioctl_batches(), 0, 10000, 0, 0), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_damaged_image_never_leads_the_module_astray),
		cmocka_unit_test(nor_does_an_image_that_is_rewritten_during_lookups),
		cmocka_unit_test(a_map_that_only_has_the_name_of_a_slot_reads_as_empty),
		cmocka_unit_test(random_ioctls_get_an_answer_or_a_documented_error),
	};

	return cmocka_run_group_tests(tests, bind_scenario, module_teardown);
}
