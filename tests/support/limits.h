/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Limits from a line of text. */
#pragma once

#include "limits/limit.h"

/* @text is "NAME key=value key=value". Returns NULL, or what is wrong with it. */
const char *limit_try(const char *text, struct limit *limit);

/* The same, but a mistake fails the test. */
struct limit limit_of(const char *text);

/* An array of struct limit, from texts up to a NULL. */
struct vec limits_of(const char *const *texts);
#define LIMITS_OF(...) limits_of((const char *const[]){ __VA_ARGS__, NULL })
