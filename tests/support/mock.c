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
#include "image/build.h"
#include "support/mock.h"

#define FIRST_HOST 0xcb007100

static int create_array(const char *name, uint32_t bytes, uint32_t count, uint32_t flags)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE | flags);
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

void mock_create(struct mock *mock, const char *directory)
{
	AUTO_CLOSE int template = create_array(NULL, BW_PAGE_BYTES, 1, BPF_F_INNER_MAP);
	LIBBPF_OPTS(bpf_map_create_opts, options, .inner_map_fd = template);

	*mock = (struct mock){ .fd = { create_array(BW_PIN_STATE, sizeof(*mock->state), 1, 0) } };
	mock->state = map_writable(mock->fd[0], BW_PAGE_BYTES);
	for (int tier = 1; tier < BW_TIERS; tier++) {
		mock->fd[tier] =
			bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, 4, 4, BW_SLOTS, &options);
		assert_true(mock->fd[tier] >= 0);
	}
	if (directory)
		assert_int_equal(mkdir(directory, 0700), 0);
	for (int tier = 0; directory && tier < BW_TIERS; tier++) {
		AUTO_FREE char *path =
			must_printf("%s/%s", directory, tier ? bw_tier_pin(tier) : BW_PIN_STATE);

		assert_int_equal(bpf_obj_pin(mock->fd[tier], path), 0);
	}
}

void mock_destroy(struct mock *mock)
{
	for (int slot = 0; slot < BW_SLOTS; slot++)
		unmap_view(&mock->filter.slot[slot]);
	munmap(mock->state, BW_PAGE_BYTES);
	for (int tier = 0; tier < BW_TIERS; tier++)
		close(mock->fd[tier]);
}

void mock_publish(struct mock *mock, enum bw_slot slot, const struct bw_view *image, bool killed)
{
	AUTO_CLOSE int map =
		create_array(NULL, BW_PAGE_BYTES, image->lines / BW_PAGE_LINES, BPF_F_INNER_MAP);
	const size_t bytes = (size_t)image->lines * BW_LINE_BYTES;
	void *copy = memcpy(map_writable(map, bytes), image->base, bytes);

	__atomic_store_n(&mock->state->sequence, (mock->state->sequence + 1) | 1, __ATOMIC_SEQ_CST);
	assert_int_equal(bpf_map_update_elem(mock->fd[BW_TIER_PAGED], &slot, &map, BPF_ANY), 0);
	mock->state->tier[slot] = BW_TIER_PAGED;
	__atomic_add_fetch(&mock->state->sequence, !killed, __ATOMIC_SEQ_CST);
	unmap_view(&mock->filter.slot[slot]);
	mock->filter.slot[slot] = (struct bw_view){ copy, image->lines };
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
	assert_int_equal(image_build(&image, &lists, &exact, &notes), 0);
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
