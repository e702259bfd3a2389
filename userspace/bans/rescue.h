/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * `add` refuses to ban a host that this one needs, but a banned address can become one later, such
 * as a gateway. It then gets an allowance for as long as it is needed, unless the ban was forced.
 */
#pragma once

#include "base/error.h"
#include "image/allow.h"

/* Each takes the lock itself, and does nothing if there is no instance. */

/* Adds to @cut_off each host that is due such an allowance, with the reason why it is needed. */
int rescue_find(struct allowances *cut_off, struct error *error);

/* Adds and ends those allowances, and sets @changed if it did. */
int rescue_sync(bool *changed, struct error *error);
