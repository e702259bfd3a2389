// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Threads, forks and reloads at once, on one handle: of the pins, and in a guest of the device. */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/harness.h"
#include "support/module.h"
#include "support/scenario.h"

#define READERS 3
#define CHILD_SECONDS 60

struct forker {
	struct bloomwall *handle;
	bool stop;
	unsigned int children, hung, wrong;
};

/* It allocates nothing, because a sanitizer's allocator may be locked in a child. */
static bool answers_rightly(struct bloomwall *handle, uint32_t first)
{
	for (uint32_t index = first; index < first + 100; index++) {
		const struct bloomwall_key key = scenario_key(index);
		struct bloomwall_answer answer;

		if (bloomwall_test(handle, &key, &answer) < 0 ||
		    (answer_code(answer) != answer_code(scenario_answer(0, index)) &&
		     answer_code(answer) != answer_code(scenario_answer(1, index))))
			return false;
	}
	return true;
}

static void *keep_forking(void *context)
{
	struct forker *forker = context;

	while (!__atomic_load_n(&forker->stop, __ATOMIC_RELAXED)) {
		const pid_t child = fork();
		int status = -1;

		if (!child) {
			alarm(CHILD_SECONDS);
			_exit(!answers_rightly(forker->handle, 100 * forker->children));
		}
		if (child > 0)
			waitpid(child, &status, 0);
		forker->children++;
		forker->hung += WIFSIGNALED(status);
		forker->wrong += status && !WIFSIGNALED(status);
	}
	return NULL;
}

static void share_under_reloads(struct bloomwall *handle)
{
	const uint64_t end = bw_now() + sized(1, 2, 60) * BW_SECOND;
	struct forker forker = { .handle = handle };
	struct reader readers[READERS];
	unsigned int loads = 0;
	pthread_t thread;

	for (int i = 0; i < READERS; i++)
		reader_start(&readers[i], i ? asker_of_singles(handle) : asker_of_batches(handle),
			     i);
	assert_int_equal(pthread_create(&thread, NULL, keep_forking, &forker), 0);
	while (loads < 3 || bw_now() < end) {
		const int edition = ++loads % 2;

		scenario_load(edition);
		assert_int_equal(
			scenario_mistakes(asker_of_batches(handle), 0, 10000, edition, edition), 0);
	}
	__atomic_store_n(&forker.stop, true, __ATOMIC_RELAXED);
	assert_int_equal(pthread_join(thread, NULL), 0);
	for (int i = 0; i < READERS; i++)
		reader_finish(&readers[i]);
	print_message("# %u children across %u reloads\n", forker.children, loads);
	assert_int_not_equal(forker.children, 0);
	assert_int_equal(forker.hung, 0);
	assert_int_equal(forker.wrong, 0);
	bloomwall_close(handle);
	scenario_unload();
}

static void threads_and_children_share_the_pins_across_reloads(void **state)
{
	struct bloomwall *handle;

	(void)state;
	scenario_load(0);
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	share_under_reloads(handle);
}

static void threads_and_children_share_the_device_across_reloads(void **state)
{
	struct bloomwall *handle;

	(void)state;
	scenario_load(0);
	assert_int_equal(bloomwall_open_device(&handle), 0);
	share_under_reloads(handle);
}

static void *ask_in_vain(void *context)
{
	struct forker *forker = context;

	while (!__atomic_load_n(&forker->stop, __ATOMIC_RELAXED))
		bloomwall_test_address(forker->handle, "192.0.2.1", NULL);
	return NULL;
}

/* With nothing loaded every lookup tries to remap, so nearly every fork meets one. */
static void a_child_that_is_forked_during_a_remap_does_not_hang(void **state)
{
	struct forker forker = { 0 };
	pthread_t thread;
	int status = 0;

	(void)state;
	assert_int_equal(bloomwall_open_pins(&forker.handle, NULL), 0);
	assert_int_equal(pthread_create(&thread, NULL, ask_in_vain, &forker), 0);
	for (int i = 0; i < 20 && !status; i++) {
		const pid_t child = fork();

		if (!child) {
			alarm(CHILD_SECONDS);
			_exit(bloomwall_test_address(forker.handle, "192.0.2.1", NULL) != -ENODATA);
		}
		assert_int_equal(waitpid(child, &status, 0), child);
	}
	__atomic_store_n(&forker.stop, true, __ATOMIC_RELAXED);
	assert_int_equal(pthread_join(thread, NULL), 0);
	bloomwall_close(forker.handle);
	assert_int_equal(status, 0);
}

int main(void)
{
	const struct CMUnitTest on_the_host[] = {
		cmocka_unit_test(a_child_that_is_forked_during_a_remap_does_not_hang),
		cmocka_unit_test(threads_and_children_share_the_pins_across_reloads),
	};
	const struct CMUnitTest in_a_guest[] = {
		with_module(threads_and_children_share_the_device_across_reloads),
	};

	if (getenv("BLOOMWALL_VM"))
		return cmocka_run_group_tests(in_a_guest, NULL, NULL);
	return cmocka_run_group_tests(on_the_host, NULL, NULL);
}
