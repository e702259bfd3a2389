// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "kernel/device.h"
#include "support/module.h"

int module_device = -1;

int module_insert(void)
{
	const char *guest = getenv("BLOOMWALL_VM"), *build = getenv("BUILD");
	AUTO_FREE char *path = NULL;
	AUTO_CLOSE int file = -1;

	if (!guest)
		return -EPERM;
	path = must_printf("%s/module/%s/bloomwall.ko", build ? build : "build", guest);
	file = open(path, O_RDONLY);
	return file < 0 || syscall(SYS_finit_module, file, "", 0) ? -errno : 0;
}

int module_remove(void)
{
	return syscall(SYS_delete_module, "bloomwall", O_NONBLOCK) ? -errno : 0;
}

int module_setup(void **state)
{
	(void)state;
	assert_int_equal(module_insert(), 0);
	module_device = open(BLOOMWALL_DEVICE, O_RDONLY | O_CLOEXEC);
	return module_device < 0;
}

int module_teardown(void **state)
{
	(void)state;
	close(module_device);
	return module_remove();
}

int module_ioctl(unsigned long command, const void *argument)
{
	return ioctl(module_device, command, argument) ? -errno : 0;
}

int module_mmap(enum bloomwall_region region, size_t bytes, int protection, void **mapping)
{
	*mapping =
		mmap(NULL, bytes, protection, MAP_SHARED, module_device, BLOOMWALL_OFFSET(region));
	return *mapping == MAP_FAILED ? -errno : 0;
}

int module_test_host(uint8_t host)
{
	struct bloomwall_lookup lookup = { .key = mock_key(host) };
	const int err = module_ioctl(BLOOMWALL_IOC_LOOKUP, &lookup);

	return err ? err : lookup.answer.verdict;
}

bool module_answers_from_mapping(struct bloomwall *handle)
{
	const int device = bloomwall_poll_fd(handle);
	AUTO_CLOSE int saved = dup(device);
	int verdict;

	dup2(STDIN_FILENO, device);
	verdict = mock_test_host(handle, 1);
	dup2(saved, device);
	return verdict >= 0;
}

static int ask_batch(void *unused, enum bloomwall_format format, const void *keys, uint32_t count,
		     struct bloomwall_answer *answers)
{
	struct bloomwall_batch batch = {
		.keys = (uintptr_t)keys,
		.answers = (uintptr_t)answers,
		.count = count,
		.format = format,
	};

	(void)unused;
	return module_ioctl(BLOOMWALL_IOC_BATCH, &batch);
}

static int ask_singles(void *unused, enum bloomwall_format format, const void *keys, uint32_t count,
		       struct bloomwall_answer *answers)
{
	int err = 0;

	if (format != BLOOMWALL_FORMAT_KEY)
		return ask_batch(unused, format, keys, count, answers);
	for (uint32_t i = 0; !err && i < count; i++) {
		struct bloomwall_lookup lookup = { .key = ((const struct bloomwall_key *)keys)[i] };

		err = module_ioctl(BLOOMWALL_IOC_LOOKUP, &lookup);
		answers[i] = lookup.answer;
	}
	return err;
}

struct asker asker_of_ioctl_batches(void)
{
	return (struct asker){ ask_batch, NULL };
}

struct asker asker_of_ioctl_singles(void)
{
	return (struct asker){ ask_singles, NULL };
}

void module_bind_mock(struct mock *mock)
{
	mock_create(mock, NULL);
	mock_publish_host(mock, 1, false);
	assert_int_equal(mock_bind(mock, true), 0);
}

uint32_t newest_map(void)
{
	__u32 id = 0;

	while (!bpf_map_get_next_id(id, &id))
		continue;
	return id;
}

void assert_maps_left(uint32_t id, unsigned int count)
{
	unsigned int left = ~0U;

	for (int wait = 0; wait < 400 && left > count; wait++) {
		usleep(50000);
		left = 0;
		for (__u32 next = id; !bpf_map_get_next_id(next, &next);)
			left++;
	}
	assert_int_equal(left, count);
}
