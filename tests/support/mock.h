/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An instance made by hand, for what the command never does: stop halfway through a swap, or
 * publish a damaged image. Its images fill their maps exactly, so a stray read meets a guard page.
 */
#pragma once

#include <linux/bpf.h>

#include "client/bloomwall.h"
#include "filter/lookup.h"

enum {
	MOCK_STATE,
	MOCK_PROGRAMS,
	MOCK_MAPS
};

struct mock {
	int fd[MOCK_MAPS];
	int slot_fd[BW_SLOTS]; /* 0: empty */
	struct bw_state *state;
	struct bw_filter filter; /* writable mappings of the slots */
};

/* Pins it in @directory, unless that is NULL. */
void mock_create(struct mock *mock, const char *directory);
void mock_destroy(struct mock *mock);

/* device_bind() for it. */
int mock_bind(const struct mock *mock, bool take_over);

/* Swaps in a program that holds just @maps. */
void mock_swap(struct mock *mock, const int *maps, int count, bool killed);

/* Swaps in a copy of @image, and leaves the sequence odd if the writer is to be @killed. */
void mock_publish(struct mock *mock, enum bw_slot slot, const struct bw_view *image, bool killed);

/* Publishes lists that hold 203.0.113.@host alone, as generation @host. */
void mock_publish_host(struct mock *mock, uint8_t host, bool killed);

/* Publishes what the default instance has loaded. */
void mock_publish_loaded(struct mock *mock);

/* A program that does nothing but hold @maps. */
int mock_program(enum bpf_prog_type type, const int *maps, int count);

/* 203.0.113.@host, and the verdict on it. */
struct bloomwall_key mock_key(uint8_t host);
int mock_test_host(struct bloomwall *handle, uint8_t host);

/* Steps @seed, and returns the next random number. */
static inline uint64_t mock_random(uint64_t *seed)
{
	return bw_mix(*seed += BW_GOLDEN64);
}

/* Overwrites a few words of one slot with sizes, references and noise. */
void mock_damage(struct mock *mock, uint64_t *seed);
