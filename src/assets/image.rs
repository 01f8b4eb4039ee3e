//! Pictures as an artist saved them, places in them, and the reasons to refuse one.

/// Room for 256 screens.
pub const MAX_PIXELS: u64 = 16 << 20;

pub const DAMAGED: u16 = 6040;
pub const TOO_LARGE: u16 = 6041;
pub const UNSHOWABLE: u16 = 6042;
pub const TOO_MANY_TILES: u16 = 6043;
pub const MISMATCH: u16 = 6044;

pub type Rgba = [u8; 4];
pub type Result<T> = std::result::Result<T, Refusal>;

/// Why a file cannot be used. The message reads on from the file's name and a colon.
#[derive(Debug)]
pub struct Refusal {
    pub code: u16,
    pub message: String,
    pub hint: String,
    /// The parts of the picture at fault. The message is about the first.
    pub marks: Vec<Rect>,
}

impl Refusal {
    pub fn new(code: u16, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), marks: Vec::new() }
    }

    pub fn marking(self, marks: impl IntoIterator<Item = Rect>) -> Self {
        Self { marks: marks.into_iter().collect(), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn square(x: i32, y: i32, side: i32) -> Self {
        Self { x, y, width: side, height: side }
    }

    /// The smallest that holds all the points.
    pub fn around(points: impl Iterator<Item = (i32, i32)> + Clone) -> Option<Self> {
        let (xs, ys) = (points.clone().map(|(x, _)| x), points.map(|(_, y)| y));
        let (x, y) = (xs.clone().min()?, ys.clone().min()?);
        Some(Self { x, y, width: xs.max()? - x + 1, height: ys.max()? - y + 1 })
    }

    /// Its pixels, row by row.
    pub fn points(self) -> impl Iterator<Item = (i32, i32)> {
        (self.y..self.y + self.height).flat_map(move |y| (self.x..self.x + self.width).map(move |x| (x, y)))
    }

    /// The cells of a grid that covers it, row by row.
    pub fn cells(self, width: i32, height: i32) -> impl Iterator<Item = Self> {
        let steps = |length: i32, step: i32| (0..length).step_by(step as usize);
        steps(self.height, height).flat_map(move |y| {
            steps(self.width, width).map(move |x| Self { x: self.x + x, y: self.y + y, width, height })
        })
    }
}

/// Pixels, row by row. An animation's frames are stacked downwards.
#[derive(Clone, Debug)]
pub struct Image<Pixel = Rgba> {
    pub width: i32,
    pub height: i32,
    pub frame_height: i32,
    pub pixels: Vec<Pixel>,
}

/// Refuses a size before any memory is spent on it.
pub fn check_size(width: u32, height: u32) -> Result<usize> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Refusal::new(DAMAGED, "the picture has no pixels", "save it again")),
        pixels @ ..=MAX_PIXELS => Ok(pixels as usize),
        _ => Err(Refusal::new(
            TOO_LARGE,
            format!("{width} by {height} pixels are more than the limit of {MAX_PIXELS}"),
            "save it at its true size, or split it into several files",
        )),
    }
}

impl<Pixel: Copy> Image<Pixel> {
    pub fn filled(width: u32, height: u32, pixel: Pixel) -> Result<Self> {
        let pixels = vec![pixel; check_size(width, height)?];
        Ok(Self { width: width as i32, height: height as i32, frame_height: height as i32, pixels })
    }

    pub fn with_pixels<Other>(&self, pixels: Vec<Other>) -> Image<Other> {
        Image { width: self.width, height: self.height, frame_height: self.frame_height, pixels }
    }

    pub fn area(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }

    pub fn frames(&self) -> impl Iterator<Item = Rect> + use<Pixel> {
        self.area().cells(self.width, self.frame_height)
    }

    pub fn index(&self, (x, y): (i32, i32)) -> Option<usize> {
        ((0..self.width).contains(&x) && (0..self.height).contains(&y)).then(|| (y * self.width + x) as usize)
    }

    pub fn get(&self, point: (i32, i32)) -> Option<Pixel> {
        self.index(point).map(|index| self.pixels[index])
    }

    /// A position as the artist's editor shows it.
    pub fn place(&self, Rect { x, y, .. }: Rect) -> String {
        match self.frame_height == self.height {
            true => format!("x {x}, y {y}"),
            false => format!("x {x}, y {} of frame {}", y % self.frame_height, y / self.frame_height + 1),
        }
    }
}

impl Image {
    /// An enlarged copy, dimmed except inside the marks, which have a red border.
    pub fn marked(&self, marks: &[Rect]) -> Self {
        const RED: Rgba = [255, 0, 0, 255];
        let scale = (1024 / self.width.max(self.height)).clamp(1, 16);
        let shown = |(x, y): (i32, i32)| match self.get((x / scale, y / scale)) {
            Some([red, green, blue, 1..=255]) => [red, green, blue, 255],
            _ => [128, 128, 128, 255],
        };
        let (width, height) = (self.width * scale, self.height * scale);
        let mut copy = Self { width, height, frame_height: height, pixels: Vec::new() };
        let dimmed = |[red, green, blue, _]: Rgba| [red / 3 + 24, green / 3 + 24, blue / 3 + 24, 255];
        copy.pixels = copy.area().points().map(shown).map(dimmed).collect();
        for (border, color) in [(2, Some(RED)), (0, None)] {
            for mark in marks {
                let (x, y) = (mark.x * scale - border, mark.y * scale - border);
                let (width, height) = (mark.width * scale + 2 * border, mark.height * scale + 2 * border);
                for point in (Rect { x, y, width, height }).points() {
                    if let Some(index) = copy.index(point) {
                        copy.pixels[index] = color.unwrap_or_else(|| shown(point));
                    }
                }
            }
        }
        copy
    }
}
