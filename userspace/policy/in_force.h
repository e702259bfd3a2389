/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The policy in force: its image, and the generation that the image names. */
#pragma once

#include "base/error.h"
#include "generations/shelf.h"
#include "image/allow.h"
#include "kernel/slot.h"

/* All zero is nothing loaded. */
struct in_force {
	struct mapped map;
	struct bw_view view;
	struct generation generation; /* while there is no image, the confirmed one */
	struct shelf shelf;	      /* for its entries */
	bool is_lost; /* its record does not read, so @generation has only what the image tells */
	bool on_trial;
};

/* @instance may be closed. */
int in_force_open(struct in_force *policy, const struct instance *instance, struct error *error);

/* The same, and it holds the instance's lock only meanwhile. */
int in_force_read(struct in_force *policy, struct error *error);

void in_force_close(struct in_force *policy);
#define AUTO_IN_FORCE __attribute__((cleanup(in_force_close)))

/* Appends a struct held_list with no entries on record for each list of @image. */
void held_lists_of_image(struct vec *lists, const struct bw_view *image);

/* Replaces the `allow` files of @generation with @set, whose entries go to @shelf. */
void hold_allowlist(struct generation *generation, struct shelf *shelf,
		    const struct allowances *set);
