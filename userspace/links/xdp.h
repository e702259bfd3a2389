/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An XDP program that has an interface to itself, and what that does to the interface's settings.
 */
#pragma once

#include "base/error.h"
#include "links/link.h"

/*
 * Puts @program in place of exactly what links_read() saw. Returns 0 or an errno, which
 * libbpf_reason() explains.
 */
int xdp_put(const struct link *link, enum link_mode mode, int program, struct error *error);

/* Leaves the MTU as it is, and the offloads as xdp_put() found them. Returns as xdp_put(). */
int xdp_remove(const struct link *link, struct error *error);
