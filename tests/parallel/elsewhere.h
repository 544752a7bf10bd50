#ifndef FERRY_TESTS_ELSEWHERE_H
#define FERRY_TESTS_ELSEWHERE_H

int cube_elsewhere(int x);

#endif
