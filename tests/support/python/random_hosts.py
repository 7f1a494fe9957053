"""Random lists of hosts, and logs that hold them and their look-alikes in many spellings and surroundings."""

import ipaddress

LABELS = ["a", "b", "ab", "bad", "a-b", "x_y", "7", "db8", "cafe", "n", "2f", "example", "xn--p1ai"]
WORDS = [
    "/index.php",
    "d41d8cd98f00b204",
    "http://a.b/x?y=1",
    "a b",
    "ab",
    "10.0.",
    "::",
    "2001:",
    "a.7",
    "1.2",
]
OCTETS = [0, 0, 1, 2, 7, 10, 25, 99, 100, 127, 128, 192, 255]
GROUPS = [0, 0, 0, 0, 1, 2, 0x10, 0x443, 0xDB8, 0x2001, 0xABCD, 0xFFFF]

# Nothing here changes what the address between is.
BEFORE = [
    "",
    " ",
    "\t",
    "=",
    "(",
    '"',
    "[",
    "/",
    "@",
    ",",
    "->",
    "src:",
    "IPv6:",
    "%2F",
    "%3d",
    "\\n",
    "\\r",
    "\\t",
]
AFTER = [
    "",
    " ",
    "\r",
    ".",
    ". ",
    ",",
    ")",
    '"',
    "]:443",
    "/24",
    ":54321",
    ": ",
    ":tcp",
    "%eth0",
    ".443",
    "->",
]

# These may.
GLUE = [
    "",
    "",
    ".",
    "-",
    "--",
    "_",
    ":",
    "::",
    "0",
    "1",
    "a",
    "x",
    "1.",
    ".1",
    ".1.1",
    ":80",
    "%2",
    "\\",
    "\xff",
]


def draw_address(random, version):
    if version == 4:
        return ipaddress.IPv4Address(bytes(random.choice([*OCTETS, random.randrange(256)]) for _ in range(4)))
    groups = [random.choice([*GROUPS, random.randrange(1 << 16)]) for _ in range(8)]
    if random.random() < 0.1:
        groups[:6] = [0, 0, 0, 0, 0, 0xFFFF]
    return ipaddress.IPv6Address(":".join(f"{group:x}" for group in groups))


def spell(random, address):
    """With any leading zeros, any case, any run of zero groups left out, and perhaps an end as in IPv4."""
    if address.version == 4:
        return str(address)
    numbers = [int(group, 16) for group in address.exploded.split(":")]
    groups = [f"{number:0{random.choice([1, 1, 1, 2, 3, 4])}{random.choice('xxX')}}" for number in numbers]
    if random.random() < 0.2:
        groups[6:], numbers[6:] = [str(ipaddress.IPv4Address(address.packed[12:]))], []
    runs = [(at, end) for end in range(len(numbers) + 1) for at in range(end) if not any(numbers[at:end])]
    if runs and random.random() < 0.8:
        at, end = random.choice(runs)
        return ":".join(groups[:at]) + "::" + ":".join(groups[end:])
    return ":".join(groups)


def near(random, network):
    """An address at an edge of a range, just outside, or anywhere within."""
    first, last = int(network[0]), int(network[-1])
    other = int(draw_address(random, network.version)) & int(network.hostmask)
    number = random.choice([first, last, first - 1, last + 1, first | other, random.randint(first, last)])
    return type(network[0])(number % (1 << network.max_prefixlen))


def draw_ranges(random):
    """Of one address, so that they nest."""
    address = draw_address(random, random.choice([4, 6]))
    most = address.max_prefixlen
    lengths = [random.choice([most, random.randint(0, most), random.randint(8, 32)]) for _ in range(3)]
    return [(address, length) for length in lengths[: random.randint(1, 3)]]


def draw_name(random):
    return ".".join(random.choices(LABELS, k=random.choice([2, 2, 3])))


def any_case(random, text):
    return random.choice([text, text, text.upper(), text.title()])


class Sample:
    def __init__(self, random, size):
        self.random = random
        ranges = [each for _ in range(random.randint(0, size)) for each in draw_ranges(random)]
        self.networks = [ipaddress.ip_network(each, strict=False) for each in ranges]
        self.names = [draw_name(random) for _ in range(random.randint(1, size))]
        self.entries = [
            spell(random, address)
            + ("" if length == address.max_prefixlen and random.random() < 0.7 else f"/{length}")
            for address, length in ranges
        ]
        self.entries += [
            random.choice(["{}", "{}", "{}", "{}.", "*.{}", ".{}"]).format(any_case(random, name))
            for name in self.names + self.names[:2]
        ]
        self.entries += random.sample(WORDS, random.randint(0, 3))
        random.shuffle(self.entries)

    def token(self):
        random = self.random
        kind = random.choices(["address", "name", "word", "filler"], [5 * bool(self.networks), 4, 1, 2])[0]
        if kind == "address":
            return spell(random, near(random, random.choice(self.networks)))
        if kind == "name":
            name = random.choice([*self.names * 3, draw_name(random)])
            return random.choice(["", "", "cdn.", "a.b."]) + any_case(random, name)
        return any_case(random, random.choice(WORDS)) if kind == "word" else "z" * random.choice([1, 30, 200])

    def surrounded(self):
        before, after = (
            self.random.choice(self.random.choice([fair, fair, GLUE])) for fair in (BEFORE, AFTER)
        )
        return before + self.token() + after + self.random.choice(["", " ", " "])

    def lines(self, count):
        sizes = self.random.choices([0, 1, 2, 4, 60], [3, 15, 10, 5, 1], k=count)
        return ["".join(self.surrounded() for _ in range(size)) for size in sizes]
