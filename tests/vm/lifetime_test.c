// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Mappings, bindings, pollers and the module itself: how long each lasts, and what it holds. */
#include <bpf/bpf.h>
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "kernel/device.h"
#include "report/terminal.h"
#include "support/module.h"

static void *map_page(enum bloomwall_region region)
{
	void *page;

	assert_int_equal(module_mmap(region, BW_PAGE_BYTES, PROT_READ, &page), 0);
	return page;
}

static void assert_lists_only(struct bloomwall *handle, uint8_t host)
{
	assert_int_equal(mock_test_host(handle, host), BLOOMWALL_BLOCKED);
	assert_int_equal(mock_test_host(handle, host - 1), BLOOMWALL_CLEAR);
}

static void assert_maps_again(struct bloomwall *handle)
{
	usleep(50000);
	mock_test_host(handle, 1);
	assert_true(module_answers_from_mapping(handle));
}

static void old_generations_are_kept_up_to_the_limit_and_then_the_ioctl_serves(void **state)
{
	const struct bw_header *old[BLOOMWALL_MAPPED_MAX];
	const uint32_t before = newest_map();
	struct bloomwall *handle;
	struct mock mock;
	void *refused;

	(void)state;
	module_bind_mock(&mock);
	for (int i = 0; i < BLOOMWALL_MAPPED_MAX; i++) {
		old[i] = map_page(BLOOMWALL_REGION_LISTS);
		munmap(map_page(BLOOMWALL_REGION_LISTS), 1);
		mock_publish_host(&mock, i + 2, false);
	}
	assert_int_equal(module_mmap(BLOOMWALL_REGION_LISTS, 1, PROT_READ, &refused), -EBUSY);
	assert_int_equal(bloomwall_open_device(&handle), 0);
	assert_lists_only(handle, BLOOMWALL_MAPPED_MAX + 1);
	assert_false(module_answers_from_mapping(handle));
	assert_maps_left(before, MOCK_MAPS + 1 + BLOOMWALL_MAPPED_MAX);

	for (int i = 0; i < BLOOMWALL_MAPPED_MAX; i++) {
		assert_int_equal(old[i]->generation, i + 1);
		munmap((void *)old[i], 1);
	}
	assert_maps_left(before, MOCK_MAPS + 1);
	assert_maps_again(handle);
	bloomwall_close(handle);
	mock_destroy(&mock);
}

static void a_handle_follows_killed_loaders_and_other_instances(void **state)
{
	struct bloomwall *handle;
	struct mock first, second;

	(void)state;
	assert_int_equal(bloomwall_open_device(&handle), 0);
	assert_int_equal(mock_test_host(handle, 1), -ENODATA);
	module_bind_mock(&first);
	for (uint8_t host = 2; host <= 4; host++) {
		mock_publish_host(&first, host, host != 4);
		assert_lists_only(handle, host);
	}
	assert_maps_again(handle);
	module_bind_mock(&second);
	assert_lists_only(handle, 1);
	assert_maps_again(handle);
	assert_int_equal(device_unbind(second.fd[0], &terminal), 0);
	assert_int_equal(mock_test_host(handle, 1), -ENODATA);
	bloomwall_close(handle);
	mock_destroy(&first);
	mock_destroy(&second);
}

static void assert_woken_once(struct bloomwall *handle, int epoll, int milliseconds)
{
	struct pollfd device = { .fd = bloomwall_poll_fd(handle), .events = POLLIN };
	struct bloomwall_info info;
	struct epoll_event event;

	assert_int_equal(epoll_wait(epoll, &event, 1, milliseconds), 1);
	assert_int_equal(poll(&device, 1, 0), 1);
	bloomwall_get_info(handle, &info);
	assert_int_equal(epoll_wait(epoll, &event, 1, 0), 0);
}

/* epoll asks the device again only when it is woken, so this sees a missing wake-up. */
static void pollers_wake_on_each_reload_even_if_the_loader_dies(void **state)
{
	struct epoll_event event = { .events = EPOLLIN };
	AUTO_CLOSE int epoll = epoll_create1(0);
	struct bloomwall *handle;
	struct mock mock;

	(void)state;
	assert_int_equal(bloomwall_open_device(&handle), 0);
	assert_int_equal(epoll_ctl(epoll, EPOLL_CTL_ADD, bloomwall_poll_fd(handle), &event), 0);
	assert_int_equal(epoll_wait(epoll, &event, 1, 300), 0);
	for (int edition = 0; edition < 2; edition++) {
		scenario_load(edition);
		assert_woken_once(handle, epoll, 0);
	}
	scenario_unload();
	assert_woken_once(handle, epoll, 0);
	module_bind_mock(&mock);
	assert_woken_once(handle, epoll, 0);
	mock_publish_host(&mock, 2, true);
	assert_woken_once(handle, epoll, 20000);
	bloomwall_close(handle);
	mock_destroy(&mock);
}

static void one_process_does_not_use_up_the_notice_of_another(void **state)
{
	struct pollfd device = { .events = POLLIN };
	struct bloomwall_info info;
	struct bloomwall *handle;
	struct mock mock;
	int status;

	(void)state;
	module_bind_mock(&mock);
	assert_int_equal(bloomwall_open_device(&handle), 0);
	device.fd = bloomwall_poll_fd(handle);
	for (uint8_t host = 2; host < 4; host++) {
		assert_int_equal(poll(&device, 1, 0), 0);
		mock_publish_host(&mock, host, false);
		if (!fork())
			_exit(poll(&device, 1, 0) != 1 || bloomwall_get_info(handle, &info) ||
			      poll(&device, 1, 0));
		assert_true(wait(&status) > 0);
		assert_int_equal(status, 0);
		assert_int_equal(poll(&device, 1, 0), 1);
		assert_int_equal(bloomwall_get_info(handle, &info), 0);
	}
	bloomwall_close(handle);
	mock_destroy(&mock);
}

static void the_notes_of_bans_cannot_be_mapped(void **state)
{
	const char note[] = "a-private-note";
	struct bloomwall_info info = { 0 };
	size_t bytes;
	void *live;

	(void)state;
	scenario_run("bloomwall add 203.0.113.1 --note %s --owner %s", note, note);
	assert_int_equal(module_test_host(1), BLOOMWALL_BLOCKED);
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_INFO, &info), 0);
	bytes = info.bytes[BLOOMWALL_REGION_LIVE];
	assert_int_equal(module_mmap(BLOOMWALL_REGION_LIVE, bytes + 1, PROT_READ, &live), -EINVAL);
	assert_int_equal(module_mmap(BLOOMWALL_REGION_LIVE, bytes, PROT_READ, &live), 0);
	assert_null(memmem(live, bytes, note, sizeof(note) - 1));
	assert_true(mremap(live, bytes, bytes + 1, MREMAP_MAYMOVE) == MAP_FAILED);
	munmap(live, bytes);
	scenario_unload();
}

static void rmmod_is_refused_while_the_device_is_open_or_mapped(void **state)
{
	struct mock mock;
	char *pages;

	assert_int_equal(module_setup(state), 0);
	module_bind_mock(&mock);
	assert_int_equal(module_remove(), -EWOULDBLOCK);
	assert_int_equal(
		module_mmap(BLOOMWALL_REGION_LISTS, 2 * BW_PAGE_BYTES, PROT_READ, (void **)&pages),
		0);
	mock_destroy(&mock);
	close(module_device);
	munmap(pages + BW_PAGE_BYTES, 1);
	assert_int_equal(module_remove(), -EWOULDBLOCK);
	assert_int_equal(((const struct bw_header *)pages)->generation, 1);
	munmap(pages, 1);
	assert_int_equal(module_remove(), 0);
}

/* Every other cycle removes the module while it is still bound. tests/vm/boot checks the taint. */
static void a_hundred_cycles_of_insmod_bind_and_rmmod_leave_no_map(void **state)
{
	const uint32_t before = newest_map();

	for (int cycle = 0; cycle < 100; cycle++) {
		struct mock mock;

		assert_int_equal(module_setup(state), 0);
		module_bind_mock(&mock);
		assert_int_equal(module_test_host(1), BLOOMWALL_BLOCKED);
		munmap(map_page(BLOOMWALL_REGION_LISTS), 1);
		if (cycle % 2)
			assert_int_equal(device_unbind(mock.fd[0], &terminal), 0);
		mock_destroy(&mock);
		assert_int_equal(module_teardown(state), 0);
	}
	assert_maps_left(before, 0);
}

/* Each binding frees the program's list of maps, which lookups must not be reading. */
static void lookups_go_on_while_maps_are_bound_to_the_program_in_force(void **state)
{
	const uint32_t hook = BW_HOOK_MAIN;
	struct mock mock;
	int program, status;
	uint32_t id;
	pid_t reader;

	(void)state;
	module_bind_mock(&mock);
	assert_int_equal(bpf_map_lookup_elem(mock.fd[MOCK_PROGRAMS], &hook, &id), 0);
	program = bpf_prog_get_fd_by_id(id);
	reader = fork();
	if (!reader) {
		for (int i = 0; i < 20000; i++)
			if (module_test_host(1) != BLOOMWALL_BLOCKED)
				_exit(1);
		_exit(0);
	}
	for (int i = 0; i < 50; i++) {
		AUTO_CLOSE const int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 4, 1, NULL);

		assert_int_equal(bpf_prog_bind_map(program, map, NULL), 0);
	}
	assert_int_equal(waitpid(reader, &status, 0), reader);
	assert_int_equal(status, 0);
	close(program);
	mock_destroy(&mock);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_module(old_generations_are_kept_up_to_the_limit_and_then_the_ioctl_serves),
		with_module(a_handle_follows_killed_loaders_and_other_instances),
		with_module(pollers_wake_on_each_reload_even_if_the_loader_dies),
		with_module(one_process_does_not_use_up_the_notice_of_another),
		with_module(the_notes_of_bans_cannot_be_mapped),
		with_module(lookups_go_on_while_maps_are_bound_to_the_program_in_force),
		cmocka_unit_test(rmmod_is_refused_while_the_device_is_open_or_mapped),
		cmocka_unit_test(a_hundred_cycles_of_insmod_bind_and_rmmod_leave_no_map),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
