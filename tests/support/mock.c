// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "client/handle.h"
#include "client/published.h"
#include "image/build.h"
#include "kernel/device.h"
#include "report/terminal.h"
#include "support/mock.h"

#define FIRST_HOST 0xcb007100

static int create_array(const char *name, uint32_t bytes, uint32_t count)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	const int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, 4, bytes, count, &options);

	assert_true(fd >= 0);
	return fd;
}

static void *map_writable(int fd, size_t bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	assert_true(memory != MAP_FAILED);
	return memory;
}

static void unmap_view(const struct bw_view *view)
{
	if (view->base)
		munmap((void *)view->base, (size_t)view->lines * BW_LINE_BYTES);
}

static void pin(int fd, const char *directory, const char *name)
{
	AUTO_FREE char *path = must_printf("%s/%s", directory, name);

	assert_int_equal(bpf_obj_pin(fd, path), 0);
}

void mock_create(struct mock *mock, const char *directory)
{
	*mock = (struct mock){ .fd = {
				       create_array(BW_PIN_STATE, sizeof(*mock->state), 1),
				       bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, BW_HOOKS,
						      NULL),
			       } };
	assert_true(mock->fd[MOCK_PROGRAMS] >= 0);
	mock->state = map_writable(mock->fd[MOCK_STATE], BW_PAGE_BYTES);
	if (!directory)
		return;
	assert_int_equal(mkdir(directory, 0700), 0);
	pin(mock->fd[MOCK_STATE], directory, BW_PIN_STATE);
	pin(mock->fd[MOCK_PROGRAMS], directory, BW_PIN_MAIN);
}

void mock_destroy(struct mock *mock)
{
	for (int slot = 0; slot < BW_SLOTS; slot++) {
		unmap_view(&mock->filter.slot[slot]);
		if (mock->slot_fd[slot])
			close(mock->slot_fd[slot]);
	}
	munmap(mock->state, BW_PAGE_BYTES);
	for (int i = 0; i < MOCK_MAPS; i++)
		close(mock->fd[i]);
}

int mock_bind(const struct mock *mock, bool take_over)
{
	const struct instance instance = { .state_fd = mock->fd[MOCK_STATE],
					   .main_fd = mock->fd[MOCK_PROGRAMS] };

	return device_bind(&instance, take_over, &terminal);
}

void mock_swap(struct mock *mock, const int *maps, int count, bool killed)
{
	AUTO_CLOSE const int program = mock_program(BPF_PROG_TYPE_XDP, maps, count);
	const uint32_t hook = BW_HOOK_MAIN;

	__atomic_store_n(&mock->state->sequence, (mock->state->sequence + 1) | 1, __ATOMIC_SEQ_CST);
	assert_int_equal(bpf_map_update_elem(mock->fd[MOCK_PROGRAMS], &hook, &program, BPF_ANY), 0);
	for (int slot = 0; !killed && slot < BW_SLOTS; slot++) {
		struct bpf_map_info info = { 0 };

		for (int i = 0; i < count; i++)
			if (maps[i] == mock->slot_fd[slot])
				assert_int_equal(bw_bpf_info(maps[i], &info, sizeof(info)), 0);
		mock->state->map_id[slot] = info.id;
	}
	__atomic_add_fetch(&mock->state->sequence, !killed, __ATOMIC_SEQ_CST);
}

void mock_publish(struct mock *mock, enum bw_slot slot, const struct bw_view *image, bool killed)
{
	const size_t bytes = (size_t)image->lines * BW_LINE_BYTES;
	const int map = create_array(bw_slot_name(slot), bytes, 1);
	void *copy = memcpy(map_writable(map, bytes), image->base, bytes);
	int maps[BW_SLOTS], count = 0;

	if (mock->slot_fd[slot])
		close(mock->slot_fd[slot]);
	mock->slot_fd[slot] = map;
	for (int i = 0; i < BW_SLOTS; i++)
		if (mock->slot_fd[i])
			maps[count++] = mock->slot_fd[i];
	mock_swap(mock, maps, count, killed);
	unmap_view(&mock->filter.slot[slot]);
	mock->filter.slot[slot] = (struct bw_view){ copy, bytes / BW_LINE_BYTES };
}

void mock_publish_host(struct mock *mock, uint8_t host, bool killed)
{
	const struct approx_request exact = { 0 };
	AUTO_IMAGE struct image image = { 0 };
	AUTO_LISTS struct vec lists = { 0 };
	struct list *list = vec_push(&lists, struct list);
	struct build_notes notes;
	struct bw_view view;

	*list = (struct list){ .name = "mock" };
	list_add_host4(list, FIRST_HOST + host, 1);
	assert_int_equal(image_build(&image, &lists, &exact, &notes, &terminal), 0);
	image_header(&image)->generation = host;
	view = image_view(&image);
	mock_publish(mock, BW_SLOT_LISTS, &view, killed);
}

void mock_publish_loaded(struct mock *mock)
{
	struct bloomwall *loaded;

	assert_int_equal(bloomwall_open_pins(&loaded, NULL), 0);
	for (int slot = 0; slot < BW_SLOTS; slot++) {
		struct bw_view image = loaded->mapped.filter.slot[slot];

		assert_non_null(image.base);
		image.lines = bw_slot_bytes(&image, slot) / BW_LINE_BYTES;
		mock_publish(mock, slot, &image, false);
	}
	bloomwall_close(loaded);
}

int mock_program(enum bpf_prog_type type, const int *maps, int count)
{
	static const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						{ .code = BPF_JMP | BPF_EXIT } };
	const int program = bpf_prog_load(type, NULL, "GPL", code, ARRAY_SIZE(code), NULL);

	assert_true(program >= 0);
	for (int i = 0; i < count; i++)
		assert_int_equal(bpf_prog_bind_map(program, maps[i], NULL), 0);
	return program;
}

struct bloomwall_key mock_key(uint8_t host)
{
	return (struct bloomwall_key){ .src = { htonl(FIRST_HOST + host) }, .family = AF_INET };
}

int mock_test_host(struct bloomwall *handle, uint8_t host)
{
	const struct bloomwall_key key = mock_key(host);

	return bloomwall_test(handle, &key, NULL);
}

static uint32_t nasty_word(const struct bw_view *view, uint32_t at, uint64_t *seed)
{
	const uint32_t noise = mock_random(seed), line = at / 16;
	const uint32_t words[] = {
		0,
		~0U,
		1U << noise % 32,
		noise,
		noise % 64,
		noise % view->lines,
		view->lines - 2 + noise % 4,
		line << 3 | 1, /* a node that is its own child */
		line,	       /* a record that follows itself */
		view->lines << 3 | 1,
	};

	return words[mock_random(seed) % ARRAY_SIZE(words)];
}

void mock_damage(struct mock *mock, uint64_t *seed)
{
	const uint32_t slot = mock_random(seed) % (BW_SLOTS + 2);
	const struct bw_view *view = &mock->filter.slot[slot < BW_SLOTS ? slot : BW_SLOT_LISTS];
	const uint32_t header_words = slot == BW_SLOT_LIVE ?
					      sizeof(struct bw_live_header) / 4 :
					      offsetof(struct bw_header, counter) / 4;
	volatile uint32_t *word = (uint32_t *)view->base;
	uint32_t at = mock_random(seed) % header_words;

	word[at] = nasty_word(view, at, seed);
	for (int i = 0; i < 200; i++) {
		at = mock_random(seed) % (view->lines * 16);
		word[at] = nasty_word(view, at, seed);
	}
}
