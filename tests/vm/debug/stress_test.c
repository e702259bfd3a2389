// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Everything at once, for BLOOMWALL_STRESS_SECONDS. Each job is a process that repeats one step. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "kernel/device.h"
#include "kernel/instance.h"
#include "report/terminal.h"
#include "support/module.h"

static struct instance instance;

/* A step returns whether it got its work done. Between the others' steps there may be no device. */

static bool ask(struct asker asker, uint64_t *seed)
{
	const long mistakes =
		scenario_mistakes(asker, mock_random(seed) % SCENARIO_KEYS, 2000, 0, 1);

	assert_true(!mistakes || mistakes == -ENODATA);
	return !mistakes;
}

static bool open_device(void)
{
	module_device = open(BLOOMWALL_DEVICE, O_RDONLY | O_CLOEXEC);
	return module_device >= 0;
}

static bool ask_by_ioctl(uint64_t *seed)
{
	bool done;

	if (!open_device())
		return false;
	done = ask(asker_of_ioctl_batches(), seed) && ask(asker_of_ioctl_singles(), seed);
	close(module_device);
	return done;
}

static bool ask_by_library(uint64_t *seed)
{
	struct bloomwall *handle;
	bool done = true;

	if (bloomwall_open_device(&handle))
		return false;
	for (int i = 0; done && i < 4; i++)
		done = ask(i % 2 ? asker_of_batches(handle) : asker_of_singles(handle), seed);
	bloomwall_close(handle);
	return done;
}

static bool map_and_poll(uint64_t *seed)
{
	struct pollfd poller = { .events = POLLIN };
	void *page;
	int err;

	if (!open_device())
		return false;
	poller.fd = module_device;
	err = module_mmap(mock_random(seed) % BLOOMWALL_REGIONS, 1, PROT_READ, &page);
	assert_true(!err || err == -ENODATA || err == -EAGAIN);
	poll(&poller, 1, mock_random(seed) % 50);
	close(module_device);
	if (err)
		return false;
	if (!fork())
		_exit(*(volatile char *)page);
	munmap(page, 1);
	return wait(NULL) > 0;
}

static bool reload(uint64_t *seed)
{
	scenario_load(mock_random(seed) % 2);
	return true;
}

static bool ban(uint64_t *seed)
{
	const unsigned int host = mock_random(seed) % 256;

	scenario_run("bloomwall add 198.51.100.%u 2001:db8:%u::/48 && bloomwall add --for 1s "
		     "203.0.113.%u && bloomwall del 198.51.100.%u 2001:db8:%u::/48",
		     host, host, host, host, host);
	return true;
}

/* A copy of the instance takes the device, swaps each slot, and gives the device up or loses it. */
static bool rebind(uint64_t *seed)
{
	static struct mock mock;
	bool done;

	if (!mock.state) {
		mock_create(&mock, NULL);
		mock_publish_loaded(&mock);
	}
	assert_int_equal(mock_bind(&mock, true), 0);
	done = device_is_bound(mock.fd[0]);
	for (int slot = 0; slot < BW_SLOTS; slot++)
		mock_publish(&mock, slot, &mock.filter.slot[slot], mock_random(seed) % 8 == 0);
	if (mock_random(seed) % 2)
		assert_int_equal(device_unbind(mock.fd[0], &terminal), 0);
	assert_int_equal(device_bind(&instance, true, &terminal), 0);
	return done;
}

static bool reinsert(uint64_t *seed)
{
	const int err = module_remove();

	assert_true(!err || err == -EWOULDBLOCK);
	if (err)
		return false;
	assert_int_equal(module_insert(), 0);
	assert_int_equal(device_bind(&instance, false, &terminal), 0);
	usleep(mock_random(seed) % 1000000);
	return true;
}

static const struct job {
	const char *name;
	bool (*step)(uint64_t *seed);
} jobs[] = {
	{ "ioctl readers", ask_by_ioctl }, { "library readers", ask_by_library },
	{ "mappings", map_and_poll },	   { "reloads", reload },
	{ "rounds of bans", ban },	   { "binds", rebind },
	{ "module unloads", reinsert },
};

/* The others start nothing in every fifth second, or the module could never be removed. */
static bool work(const struct job *job, uint64_t until)
{
	uint64_t seed = (uint64_t)(job - jobs) << 32;
	unsigned int done = 0;

	setenv("CMOCKA_TEST_ABORT", "1", 1);
	while (bw_now() < until) {
		done += job->step(&seed);
		usleep(mock_random(&seed) % 100000);
		if (job->step != reinsert && bw_now() / BW_SECOND % 5 == 0)
			usleep(BW_SECOND / 1000 - bw_now() / 1000 % 1000000);
	}
	dprintf(STDOUT_FILENO, "# %u %s\n", done, job->name);
	return done;
}

static void lookups_mappings_reloads_bans_binds_and_unloads_run_at_once(void **state)
{
	const char *seconds = getenv("BLOOMWALL_STRESS_SECONDS");
	const uint32_t before = newest_map();
	uint64_t until;
	int status, failed = 0;

	(void)state;
	assert_int_equal(module_insert(), 0);
	scenario_load(0);
	scenario_load(1);
	assert_int_equal(instance_open(&instance, INSTANCE_READ, &terminal), 0);
	instance_unlock(&instance);
	until = bw_now() + (seconds ? strtoull(seconds, NULL, 10) : 600) * BW_SECOND;
	for (const struct job *job = jobs; job < jobs + ARRAY_SIZE(jobs); job++) {
		if (!fork())
			_exit(!work(job, until));
	}
	while (wait(&status) > 0)
		failed += status != 0;
	instance_close(&instance);
	scenario_unload();
	assert_int_equal(module_remove(), 0);
	assert_int_equal(failed, 0);
	assert_maps_left(before, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lookups_mappings_reloads_bans_binds_and_unloads_run_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
