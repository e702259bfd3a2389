// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each allocation and each copy from or to the caller fails in turn, in each call to the device. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "kernel/device.h"
#include "support/module.h"

#define KEYS 1200

static struct mock mock;
static uint32_t maps_before;

static int start(void **state)
{
	maps_before = newest_map();
	scenario_run(
		"mount -t debugfs debugfs /sys/kernel/debug && cd /sys/kernel/debug && "
		"for f in failslab fail_page_alloc; do echo N >$f/ignore-gfp-wait && "
		"echo Y >$f/task-filter && echo 100 >$f/probability && echo -1 >$f/times; done && "
		"echo 0 | tee failslab/verbose fail_page_alloc/verbose fail_usercopy/verbose");
	assert_int_equal(module_setup(state), 0);
	module_bind_mock(&mock);
	return 0;
}

/* Runs @call with its first fault, then its second, until it has no more. */
static void fail_each_step(int (*call)(void), int expected, int at_least)
{
	AUTO_CLOSE int nth = open("/proc/thread-self/fail-nth", O_RDWR);
	int seen = 0;

	for (int step = 1;; step++) {
		char left[16] = "";
		int err;

		assert_true(pwrite(nth, left, sprintf(left, "%d", step), 0) > 0);
		err = call();
		/* If the fault is still to come, it may strike this read, or this write. */
		if (pread(nth, left, sizeof(left), 0) < 0 || left[0] != '0') {
			assert_true(pwrite(nth, "0", 1, 0) > 0 || pwrite(nth, "0", 1, 0) > 0);
			assert_int_equal(err, 0);
			break;
		}
		assert_true(!err || err == -ENOMEM || err == -EFAULT);
		seen += err == -expected;
	}
	assert_true(seen >= at_least);
	assert_int_equal(module_test_host(1), BLOOMWALL_BLOCKED);
}

static int fail_every_allocation(int (*call)(void))
{
	AUTO_CLOSE int failing = open("/proc/thread-self/make-it-fail", O_WRONLY);
	int err;

	assert_int_equal(pwrite(failing, "1", 1, 0), 1);
	err = call();
	assert_int_equal(pwrite(failing, "0", 1, 0), 1);
	return err;
}

static int open_again(void)
{
	AUTO_CLOSE int device = open(BLOOMWALL_DEVICE, O_RDONLY);

	return device < 0 ? -errno : 0;
}

static int map_lists(void)
{
	void *page;
	const int err = module_mmap(BLOOMWALL_REGION_LISTS, 1, PROT_READ, &page);

	while (!err && munmap(page, 1))
		continue;
	return err;
}

static int describe(void)
{
	const int err = module_ioctl(BLOOMWALL_IOC_INFO, &(struct bloomwall_info){ 0 });

	return err ? err :
		     module_ioctl(BLOOMWALL_IOC_LIST, &(struct bloomwall_list){ .number = 1 });
}

static int ask_one(void)
{
	const int verdict = module_test_host(1);

	return verdict < 0 ? verdict : verdict != BLOOMWALL_BLOCKED;
}

static int ask_batches(void)
{
	static const __be32 addresses[KEYS];
	static struct bloomwall_answer answers[KEYS];
	const struct bloomwall_text text = { (uintptr_t) "text", 4, 0 };
	const struct asker device = asker_of_ioctl_batches();
	const int err = device.ask(NULL, BLOOMWALL_FORMAT_IPV4, addresses, KEYS, answers);

	return err ? err : device.ask(NULL, BLOOMWALL_FORMAT_TEXT, &text, 1, answers);
}

static struct bloomwall_bind binding;

static int bind_again(void)
{
	return module_ioctl(BLOOMWALL_IOC_BIND, &binding);
}

static void failed_allocations_are_enomem(void **state)
{
	(void)state;
	binding.program = mock_program(BPF_PROG_TYPE_XDP, mock.fd, MOCK_MAPS);
	fail_each_step(open_again, ENOMEM, 1);
	fail_each_step(map_lists, ENOMEM, 1);
	/* A batch turns to vmalloc after one failure, so it takes more to fail it. */
	fail_each_step(ask_batches, ENOMEM, 0);
	assert_int_equal(fail_every_allocation(ask_batches), -ENOMEM);
	fail_each_step(bind_again, ENOMEM, 1);
}

static void failed_copies_are_efault(void **state)
{
	(void)state;
	fail_each_step(describe, EFAULT, 2);
	fail_each_step(ask_one, EFAULT, 2);
	fail_each_step(ask_batches, EFAULT, 10);
	fail_each_step(bind_again, EFAULT, 1);
}

static void the_failures_left_no_map_behind(void **state)
{
	close(binding.program);
	mock_destroy(&mock);
	assert_int_equal(module_teardown(state), 0);
	assert_maps_left(maps_before, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failed_allocations_are_enomem),
		cmocka_unit_test(failed_copies_are_efault),
		cmocka_unit_test(the_failures_left_no_map_behind),
	};

	return cmocka_run_group_tests(tests, start, NULL);
}
