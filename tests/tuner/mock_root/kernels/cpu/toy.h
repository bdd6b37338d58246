#define QUOTE(word) #word
#define STRING(word) QUOTE(word)
#define JOIN(name) name##_code
#define CODE(name) JOIN(name)
