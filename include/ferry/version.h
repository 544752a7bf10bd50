/** @file
 *  The release that these headers belong to. Each number is a constant that `#if` can test. */
#ifndef FERRY_IMPL_PUBLIC_VERSION_H
#define FERRY_IMPL_PUBLIC_VERSION_H

#define FERRY_VERSION_MAJOR 2 /**< Rises when a program may need changes. */
#define FERRY_VERSION_MINOR 0 /**< Rises when something is added. Recompile your programs. */
#define FERRY_VERSION_PATCH 0 /**< Rises when bugs are fixed. */

#endif
