/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Limits from lines of text, and putting them in force. */
#pragma once

#include "config/limit_settings.h"

/* limit_parse(), where a mistake fails the test. */
struct limit limit_of(const char *text);

/* An array of struct limit, from texts up to a NULL. */
struct vec limits_of(const char *const *texts);
#define LIMITS_OF(...) limits_of((const char *const[]){ __VA_ARGS__, NULL })

/* Makes these the limits of the testbed's instance. Load lists after it, or they lose their
 * options. */
void testbed_set_limits(const struct vec *limits);
