#define JOIN(name) name##_code
#define CODE(name) JOIN(name)

const int CODE(KERNEL_NAME) = 2;
