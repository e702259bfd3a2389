/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The maps that hold images, and finding those of an instance's slots. */
#pragma once

#include "base/error.h"
#include "kernel/instance.h"

/* A map, mapped for reading and writing. All zero is none: an empty slot. */
struct mapped {
	union bw_line *base;
	size_t bytes;
	bool paged; /* it has an element for each page */
	uint32_t id;
	int fd;
};

static inline struct bw_view mapped_view(const struct mapped *map)
{
	return (struct bw_view){ map->base, (uint32_t)(map->bytes / BW_LINE_BYTES) };
}

/* A new map of zeros. */
int mapped_create_named(struct mapped *map, const char *name, size_t bytes, struct error *error);

static inline int mapped_create(struct mapped *map, enum bw_slot slot, size_t bytes,
				struct error *error)
{
	return mapped_create_named(map, bw_slot_name(slot), bytes, error);
}

/* A new map with a copy of @image. */
int mapped_copy(struct mapped *map, enum bw_slot slot, const struct bw_view *image,
		struct error *error);

/* Takes over @fd, also on failure. */
int mapped_from_fd(struct mapped *map, int fd, struct error *error);

void mapped_close(struct mapped *map);
#define AUTO_MAPPED __attribute__((cleanup(mapped_close)))

/* The map with this name that the programs in force have. @map stays empty if there is none. */
int mapped_open_published(const struct instance *instance, const char *name, struct mapped *map,
			  struct error *error);
int slot_open(const struct instance *instance, enum bw_slot slot, struct mapped *map,
	      struct error *error);

/*
 * The one step at which packets, the device and the library change from the old map to @map. It
 * loads new programs, which takes milliseconds. On failure the old ones stay in force.
 */
int slot_publish(const struct instance *instance, enum bw_slot slot, const struct mapped *map,
		 struct error *error);

/* All slots, as the shared lookup takes them. All zero is closed. */
struct slots {
	struct mapped map[BW_SLOTS];
	struct bw_filter filter;
	struct mapped limiter; /* see kernel/limiter.h; publishing ignores it, and finds its own */
};

int slots_open(const struct instance *instance, struct slots *slots, struct error *error);
void slots_close(struct slots *slots);
#define AUTO_SLOTS __attribute__((cleanup(slots_close)))

/* Holds the instance's lock only while it opens them. Nothing loaded is an error. */
int slots_open_loaded(struct slots *slots, struct error *error);
