/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* libxdp's dispatcher, through which several XDP programs share an interface. */
#pragma once

#include "links/link.h"
#include "kernel/program.h"

#define DISPATCHER_NAME "xdp_dispatcher"

/* Stores the ids of its programs. Returns how many, or -1 if their pins are out of reach. */
int dispatcher_members(const struct link *link, uint32_t ids[LINK_PROGRAMS_MAX]);

/* Adds a new copy of our program. */
int dispatcher_join(const struct link *link, enum program which);

/* Removes the copies that links_read() saw. The last program takes the dispatcher with it. */
int dispatcher_leave(const struct link *link);
