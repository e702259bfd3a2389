// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each thing that the device refuses, with its errno. */
#include <asm/byteorder.h>
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "kernel/device.h"
#include "report/terminal.h"
#include "support/module.h"

#define assert_refused(command, argument, error) \
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_##command, argument), -(error))

static struct mock mock;
static __be32 addresses[BLOOMWALL_BATCH_MAX + 1];
static struct bloomwall_answer answers[BLOOMWALL_BATCH_MAX + 1];

static int bind_mock(void **state)
{
	const int err = module_setup(state);

	module_bind_mock(&mock);
	return err;
}

static struct bloomwall_batch batch_of(enum bloomwall_format format, const void *keys, __u32 count)
{
	return (struct bloomwall_batch){ (uintptr_t)keys, (uintptr_t)answers, count, format, 0, 0 };
}

static void the_device_is_for_root_alone_by_default(void **state)
{
	struct stat node;

	(void)state;
	assert_int_equal(fstat(module_device, &node), 0);
	assert_int_equal(node.st_mode, S_IFCHR | 0600);
}

static void a_bad_pointer_is_efault(void **state)
{
	static const struct bloomwall_lookup read_only = { .key.family = AF_INET };
	const struct bloomwall_text text = { .bytes = 8, .length = 1 };
	struct bloomwall_batch batch = batch_of(BLOOMWALL_FORMAT_IPV4, NULL, 1);

	(void)state;
	assert_refused(INFO, NULL, EFAULT);
	assert_refused(LIST, NULL, EFAULT);
	assert_refused(LOOKUP, NULL, EFAULT);
	assert_refused(BATCH, NULL, EFAULT);
	assert_refused(BIND, NULL, EFAULT);
	assert_refused(UNBIND, NULL, EFAULT);
	assert_refused(LOOKUP, &read_only, EFAULT);
	assert_refused(BATCH, &batch, EFAULT);
	batch = batch_of(BLOOMWALL_FORMAT_TEXT, &text, 1);
	assert_refused(BATCH, &batch, EFAULT);
	batch = batch_of(BLOOMWALL_FORMAT_IPV4, addresses, 1);
	batch.answers = (uintptr_t)&read_only;
	assert_refused(BATCH, &batch, EFAULT);
}

static void too_many_keys_or_too_long_a_text_is_e2big(void **state)
{
	struct bloomwall_text text = { (uintptr_t)addresses, BLOOMWALL_TEXT_MAX, 0 };
	struct bloomwall_batch batch =
		batch_of(BLOOMWALL_FORMAT_IPV4, addresses, BLOOMWALL_BATCH_MAX);

	(void)state;
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_BATCH, &batch), 0);
	batch.count++;
	assert_refused(BATCH, &batch, E2BIG);
	batch = batch_of(BLOOMWALL_FORMAT_TEXT, &text, 1);
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_BATCH, &batch), 0);
	text.length++;
	assert_refused(BATCH, &batch, E2BIG);
}

static void an_unknown_flag_or_format_is_einval(void **state)
{
	struct bloomwall_batch batch = batch_of(BLOOMWALL_FORMAT_TEXT + 1, addresses, 1);
	struct bloomwall_lookup lookup = { .key = mock_key(1), .flags = 1 };
	const struct bloomwall_bind bind = { .program = -1, .flags = 2 };
	struct bloomwall_info info = { .flags = 2 };

	(void)state;
	assert_refused(BATCH, &batch, EINVAL);
	batch.format = BLOOMWALL_FORMAT_IPV4;
	batch.flags = 1;
	assert_refused(BATCH, &batch, EINVAL);
	assert_refused(LOOKUP, &lookup, EINVAL);
	assert_refused(BIND, &bind, EINVAL);
	assert_refused(INFO, &info, EINVAL);
}

static void an_unknown_command_is_enotty(void **state)
{
	(void)state;
	assert_int_equal(module_ioctl(_IO(BLOOMWALL_IOC_TYPE, 0x7f), NULL), -ENOTTY);
	assert_int_equal(module_ioctl(_IOWR(BLOOMWALL_IOC_TYPE, 0x42, __u64), answers), -ENOTTY);
}

static void padding_that_is_not_zero_or_a_strange_key_is_einval(void **state)
{
	const __be32 one = __cpu_to_be32(1);
	const struct bloomwall_key keys[] = {
		{ .family = AF_INET, .reserved = 1 },
		{ .family = AF_INET, .src[3] = one },
		{ .family = AF_INET, .protocol = IPPROTO_TCP, .dst[1] = one },
		{ .family = AF_INET6, .dst[0] = one },
		{ .family = AF_INET6, .dst_port = __cpu_to_be16(1) },
		{ .family = AF_INET6, .protocol = IPPROTO_ICMP },
		{ .family = AF_UNIX },
	};
	const struct bloomwall_text text = { .reserved = 1 };
	struct bloomwall_batch batch = batch_of(BLOOMWALL_FORMAT_TEXT, &text, 1);

	(void)state;
	assert_refused(BATCH, &batch, EINVAL);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct bloomwall_lookup lookup = { .key = keys[i] };

		batch = batch_of(BLOOMWALL_FORMAT_KEY, &keys[i], 1);
		assert_refused(LOOKUP, &lookup, EINVAL);
		assert_refused(BATCH, &batch, EINVAL);
	}
}

static void a_list_or_an_instance_that_is_not_there_is_enoent(void **state)
{
	struct bloomwall_list list = { .number = 1 };
	const __u32 other = ~0U;

	(void)state;
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_LIST, &list), 0);
	assert_string_equal(list.name, "mock");
	list.number = 2;
	assert_refused(LIST, &list, ENOENT);
	assert_refused(UNBIND, &other, ENOENT);
}

static int bind_program(enum bpf_prog_type type, const int *maps, int count)
{
	AUTO_CLOSE int program = mock_program(type, maps, count);

	return module_ioctl(BLOOMWALL_IOC_BIND, &(struct bloomwall_bind){ .program = program });
}

static void the_wrong_kind_of_descriptor_is_einval_or_ebadf(void **state)
{
	(void)state;
	assert_refused(BIND, &(struct bloomwall_bind){ .program = -1 }, EBADF);
	assert_refused(BIND, &(struct bloomwall_bind){ .program = module_device }, EINVAL);
	assert_refused(BIND, &(struct bloomwall_bind){ .program = mock.fd[0] }, EINVAL);
	assert_int_equal(bind_program(BPF_PROG_TYPE_SOCKET_FILTER, mock.fd, MOCK_MAPS), -EINVAL);
	assert_int_equal(bind_program(BPF_PROG_TYPE_XDP, mock.fd, MOCK_MAPS), 0);
}

static void maps_that_are_not_an_instance_are_einval(void **state)
{
	AUTO_CLOSE int plain =
		bpf_map_create(BPF_MAP_TYPE_ARRAY, BW_PIN_STATE, 4, BW_PAGE_BYTES, BW_SLOTS, NULL);
	LIBBPF_OPTS(bpf_map_create_opts, options, .inner_map_fd = plain);
	AUTO_CLOSE int outer =
		bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, 4, 4, BW_SLOTS, &options);

	(void)state;
	assert_int_equal(bind_program(BPF_PROG_TYPE_XDP, mock.fd, 0), -EINVAL);
	assert_int_equal(bind_program(BPF_PROG_TYPE_XDP, mock.fd, MOCK_MAPS - 1), -EINVAL);
	for (int i = 0; i < 2 * MOCK_MAPS; i++) {
		struct mock changed = mock;

		changed.fd[i / 2] = i % 2 ? plain : outer;
		assert_int_equal(bind_program(BPF_PROG_TYPE_XDP, changed.fd, MOCK_MAPS), -EINVAL);
	}
	assert_int_equal(module_test_host(1), BLOOMWALL_BLOCKED);
}

static void a_second_instance_is_ebusy(void **state)
{
	struct mock second;

	(void)state;
	mock_create(&second, NULL);
	assert_int_equal(bind_program(BPF_PROG_TYPE_XDP, second.fd, MOCK_MAPS), -EBUSY);
	assert_true(device_is_bound(mock.fd[0]));
	assert_false(device_is_bound(second.fd[0]));
	mock_destroy(&second);
}

/* The descriptor was opened by root. In its own user namespace the child has every capability. */
static void binding_and_unbinding_without_privilege_are_eperm(void **state)
{
	const unsigned long commands[] = { BLOOMWALL_IOC_BIND, BLOOMWALL_IOC_UNBIND };
	struct bloomwall_info info = { 0 };
	int status;

	(void)state;
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_INFO, &info), 0);
	for (int i = 0; i < 4; i++) {
		const __u32 argument[2] = { info.instance };

		if (!fork()) {
			if (i / 2 ? unshare(CLONE_NEWUSER) : setuid(65534))
				_exit(0);
			_exit(-module_ioctl(commands[i % 2], argument));
		}
		wait(&status);
		assert_int_equal(WEXITSTATUS(status), EPERM);
	}
	assert_true(device_is_bound(mock.fd[0]));
}

static void a_mapping_that_could_be_written_is_eacces(void **state)
{
	const int regions[] = { BLOOMWALL_REGION_LISTS, BLOOMWALL_REGION_STATE,
				BLOOMWALL_REGION_BINDING };
	AUTO_CLOSE int writer = open(BLOOMWALL_DEVICE, O_RDWR);

	(void)state;
	assert_true(writer >= 0);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(regions); i++) {
		const off_t offset = BLOOMWALL_OFFSET(regions[i / 2]);
		const int sharing = i % 2 ? MAP_SHARED : MAP_PRIVATE;
		void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, sharing, writer, offset);

		assert_true(page == MAP_FAILED);
		assert_int_equal(errno, EACCES);
		page = mmap(NULL, 1, PROT_READ, sharing, writer, offset);
		assert_true(page != MAP_FAILED);
		assert_int_equal(mprotect(page, 1, PROT_READ | PROT_WRITE), -1);
		assert_int_equal(errno, EACCES);
		munmap(page, 1);
	}
}

static void a_mapping_outside_a_region_is_einval(void **state)
{
	const size_t page = BW_PAGE_BYTES;
	struct bloomwall_info info = { 0 };
	void *at;

	(void)state;
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_INFO, &info), 0);
	assert_int_equal(module_mmap(BLOOMWALL_REGION_LISTS, info.bytes[0] + 1, PROT_READ, &at),
			 -EINVAL);
	assert_int_equal(module_mmap(BLOOMWALL_REGION_STATE, 2 * page, PROT_READ, &at), -EINVAL);
	assert_int_equal(module_mmap(BLOOMWALL_REGION_BINDING, 2 * page, PROT_READ, &at), -EINVAL);
	assert_int_equal(module_mmap(BLOOMWALL_REGIONS, page, PROT_READ, &at), -EINVAL);
	assert_true(mmap(NULL, page, PROT_READ, MAP_SHARED, module_device, page) == MAP_FAILED);
	assert_int_equal(errno, EINVAL);
}

static void assert_no_answers(void)
{
	struct bloomwall_batch batch = batch_of(BLOOMWALL_FORMAT_IPV4, addresses, 1);
	struct bloomwall_list list = { .number = 1 };
	void *at;

	assert_int_equal(module_test_host(1), -ENODATA);
	assert_refused(BATCH, &batch, ENODATA);
	assert_refused(LIST, &list, ENODATA);
	assert_int_equal(module_mmap(BLOOMWALL_REGION_LISTS, 1, PROT_READ, &at), -ENODATA);
}

static void asking_with_nothing_loaded_or_bound_is_enodata(void **state)
{
	(void)state;
	mock_swap(&mock, NULL, 0, false);
	assert_no_answers();
	mock_swap(&mock, mock.slot_fd, 1, false);
	assert_int_equal(module_test_host(1), BLOOMWALL_BLOCKED);
	assert_int_equal(device_unbind(mock.fd[0], &terminal), 0);
	assert_no_answers();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_device_is_for_root_alone_by_default),
		cmocka_unit_test(a_bad_pointer_is_efault),
		cmocka_unit_test(too_many_keys_or_too_long_a_text_is_e2big),
		cmocka_unit_test(an_unknown_flag_or_format_is_einval),
		cmocka_unit_test(an_unknown_command_is_enotty),
		cmocka_unit_test(padding_that_is_not_zero_or_a_strange_key_is_einval),
		cmocka_unit_test(a_list_or_an_instance_that_is_not_there_is_enoent),
		cmocka_unit_test(the_wrong_kind_of_descriptor_is_einval_or_ebadf),
		cmocka_unit_test(maps_that_are_not_an_instance_are_einval),
		cmocka_unit_test(a_second_instance_is_ebusy),
		cmocka_unit_test(binding_and_unbinding_without_privilege_are_eperm),
		cmocka_unit_test(a_mapping_that_could_be_written_is_eacces),
		cmocka_unit_test(a_mapping_outside_a_region_is_einval),
		cmocka_unit_test(asking_with_nothing_loaded_or_bound_is_enodata),
	};

	return cmocka_run_group_tests(tests, bind_mock, module_teardown);
}
